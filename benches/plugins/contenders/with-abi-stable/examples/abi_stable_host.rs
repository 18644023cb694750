//! The least host, to time its build.

fn main() {
    let path = std::env::args().nth(1).expect("the plugin's path");
    println!("{}", with_abi_stable::load(path.as_ref())(0, 1.0).area());
}
