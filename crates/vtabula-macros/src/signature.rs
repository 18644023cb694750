//! What both macros ask of a function's signature.

use syn::{Safety, Signature};

pub fn is_unsafe(signature: &Signature) -> bool {
    matches!(signature.safety, Safety::Unsafe(_))
}
