//! Counts the nodes of an XML file: `tinyxml2-example FILE`.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let xml = std::fs::read(std::env::args_os().nth(1).ok_or("name an XML file")?)?;
    let counts =
        tinyxml2_example::count(&xml).map_err(|line| format!("malformed at line {line}"))?;
    println!("{} elements, {} bytes of text", counts.elements.get(), counts.text_bytes.get());
    Ok(())
}
