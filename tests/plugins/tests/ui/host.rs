use vtabula::plugin::Plugin;

fn host(plugin: Plugin) {
    let _ = plugin.function::<fn(std::fs::File)>("take");
    let _ = plugin.function::<u32>("number");
    plugin.function::<fn(f32)>("gain").unwrap().call(2.0);
}

fn lets_a_short_borrow_in(plugin: Plugin) {
    let _ = plugin.function::<fn(&mut Vec<&str>, &str)>("push");
}

fn main() {}
