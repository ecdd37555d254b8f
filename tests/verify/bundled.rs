use crate::support::{assert_clean, verify};

#[test]
fn card_piles_is_clean() {
    assert_clean(&verify("card-piles", &[]));
}

#[test]
fn rotating_coins_is_clean() {
    assert_clean(&verify("rotating-coins", &[]));
}

#[test]
fn splay_the_spire_is_clean() {
    assert_clean(&verify("splay-the-spire", &[]));
}
