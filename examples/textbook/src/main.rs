//! Prints each textbook case.

fn main() {
    let cases = [
        ("Animals speak", textbook::animals_speak()),
        ("Shapes in a vector", textbook::shapes_in_a_vector()),
        ("Object sizes", textbook::object_sizes()),
        ("A virtual call in a constructor", textbook::call_in_a_constructor()),
        ("The missing virtual destructor", textbook::missing_virtual_destructor()),
        ("A final class", textbook::final_class()),
        ("The non-virtual interface", textbook::non_virtual_interface()),
    ];
    for (title, lines) in cases {
        println!("{title}\n  {}", lines.join("\n  "));
    }
}
