//! The host could call this on a processor without the feature.

#[vtabula::export]
#[target_feature(enable = "avx2")]
fn fast() {}

fn main() {}
