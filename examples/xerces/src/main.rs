//! Counts the nodes of an XML file: `xerces-example FILE`.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let xml = std::fs::read(std::env::args_os().nth(1).ok_or("name an XML file")?)?;
    let counts = xerces_example::count(&xml).map_err(|error| format!("{error:?}"))?;
    println!("{} elements, {} attributes", counts.elements.get(), counts.attributes.get());
    Ok(())
}
