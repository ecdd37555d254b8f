//! The bundled problems: their solutions, validators, known answers and the strength of their tests.

#[path = "../common/mod.rs"]
mod common;

mod card_piles;
mod problem;
mod rotating_coins;
mod solutions;
mod splay_the_spire;
mod validators;
