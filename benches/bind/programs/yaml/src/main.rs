//! Prints the settings in a YAML file: `yaml-bench FILE`.

use std::error::Error;

use yaml::{StdString, load_file};

include!(concat!(env!("OUT_DIR"), "/yaml.rs"));

fn main() -> Result<(), Box<dyn Error>> {
    let file = std::env::args().nth(1).ok_or("give a file")?;
    let root = load_file(&StdString::from_bytes(file))?;
    let setting = |name: &str| root.get(&StdString::from_bytes(name));
    let name = setting("name")?.as_string()?.to_string_lossy();
    println!("{name} at scale {}", setting("scale")?.as_double()?);
    for entry in &*setting("ports")? {
        let (service, port) = entry.as_pair_node_node().to_tuple();
        print!("{}: ", service.as_string()?.to_string_lossy());
        match port.as_int() {
            Ok(port) => println!("{port}"),
            Err(error) => println!("{}", error.what()),
        }
    }
    Ok(())
}
