//! Making, hashing and checking secrets.

use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use argon2::{Argon2, Params};

use crate::error::{Error, Result};

pub const SHORTEST_CHOSEN: usize = 8;
pub const LONGEST: usize = 256;
/// glibc gives a block of over 32 MiB straight back. Smaller ones pile up when many log in at once.
const MEMORY_KIB: u32 = 46 * 1024;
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

/// Argon2id, with one of OWASP's settings. The hash names them, so they can be raised later.
pub fn hash(secret: &[u8]) -> Result<String> {
    let failed =
        |cause: &dyn std::fmt::Display| Error::machine(format!("cannot hash a password: {cause}"));
    let parameters = Params::new(MEMORY_KIB, 1, 1, None).map_err(|cause| failed(&cause))?;
    let hash: PasswordHash =
        Argon2::from(parameters).hash_password(secret).map_err(|cause| failed(&cause))?;
    Ok(hash.to_string())
}

pub fn verify(secret: &[u8], hash: &str) -> bool {
    PasswordHash::new(hash)
        .is_ok_and(|hash| Argon2::default().verify_password(secret, &hash).is_ok())
}
