//! Programs that only rustc can judge: what builds, what does not and why, and dynamic libraries.

mod accepted;
mod refused;
mod reload;
mod rustc;
mod signatures;
