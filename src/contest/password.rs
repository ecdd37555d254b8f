//! Making, hashing and checking secrets.

use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};

use crate::error::{Error, Result};

pub const SHORTEST_CHOSEN: usize = 8;
pub const LONGEST: usize = 256;
/// 32 characters, with neither 0 and o nor 1 and l to mix up on a printed slip.
const ALPHABET: &[u8; 32] = b"abcdefghijkmnpqrstuvwxyz23456789";

/// Random text, with five bits in each character.
pub fn random(length: usize) -> Result<String> {
    let mut bytes = vec![0; length];
    getrandom::fill(&mut bytes)
        .map_err(|cause| Error::machine(format!("cannot get random numbers: {cause}")))?;
    Ok(bytes.iter().map(|&byte| char::from(ALPHABET[usize::from(byte) % 32])).collect())
}

/// Such as `k7mp-x2ra-9fue`.
pub fn generate() -> Result<String> {
    Ok([random(4)?, random(4)?, random(4)?].join("-"))
}

/// Argon2id with 19 MiB and two passes. The hash names its parameters, so they can be raised later.
pub fn hash(secret: &[u8]) -> Result<String> {
    let hash: std::result::Result<PasswordHash, _> = Argon2::default().hash_password(secret);
    hash.map(|hash| hash.to_string())
        .map_err(|cause| Error::machine(format!("cannot hash a password: {cause}")))
}

pub fn verify(secret: &[u8], hash: &str) -> bool {
    PasswordHash::new(hash)
        .is_ok_and(|hash| Argon2::default().verify_password(secret, &hash).is_ok())
}
