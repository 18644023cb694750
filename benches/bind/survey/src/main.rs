//! Prints the survey. That it was built shows that both files of each library compile, and that
//! their sizes, offsets and slots are the compiler's.

include!(concat!(env!("OUT_DIR"), "/modules.rs"));

fn main() {
    let print = |name: &str, counts: [usize; 6]| {
        println!("| {name} | {} |", counts.map(|count| count.to_string()).join(" | "));
    };
    println!(
        "| Package | Classes | Bound | Members | Need no binding | Not bound | of them virtual |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|");
    let mut totals = [0; 6];
    for (package, counts, self_test) in include!(concat!(env!("OUT_DIR"), "/rows.rs")) {
        assert_eq!(self_test, Ok(()), "{package}");
        print(package, counts);
        totals = std::array::from_fn(|column| totals[column] + counts[column]);
    }
    print("all", totals);
    println!("\nThe reasons are in {}/*.skipped.txt", env!("OUT_DIR"));
}
