use super::*;

const START: &str = "vtabula plugin description 1\ntarget any\n";

fn parse(rest: &str) -> Result<Description, Error> {
    Description::parse(&format!("{START}{rest}"))
}

#[test]
fn damage_is_named_with_its_line() {
    let too_many = format!("fn f()\n{}", "struct A\n".repeat(MOST_DEFINITIONS + 1));
    for (text, line, expected) in [
        ("", 3, "a function"),
        ("struct A\n", 3, "a function"),
        ("fn (u8)\n", 3, "a name"),
        ("fn f(A#1)\n", 3, "the number of a definition after `#`"),
        ("fn f(A#0)\nstruct A\n", 3, "the number of a definition after `#`"),
        ("fn f(A#99999999999999999999)\n", 3, "the number of a definition after `#`"),
        ("fn f()\n  a: u8\n", 4, "a definition"),
        ("fn f()\nunion A\n", 4, "a definition"),
        ("fn f()\nstruct A\n a: u8\n", 5, "a definition"),
        ("fn f()\ninterface A\n  a: u8\n", 5, "a function"),
        ("fn f()\nstruct \x1b[2JA\n", 4, "no control characters"),
        (&too_many, MOST_DEFINITIONS + 4, "no more definitions"),
    ] {
        assert_eq!(parse(text), Err(Error::Damaged { line, expected }));
    }
}

#[test]
fn only_a_whole_heading_between_zero_bytes_starts_a_description() {
    let file = format!("\0{HEADING}123456\0{START}fn b()\n\0x{START}fn c()\n\0\0{START}fn a()\n\0");
    let found = find(file.as_bytes()).unwrap();
    assert_eq!(Vec::from_iter(found.iter().map(|it| &it.function.name)), ["a", "b"]);
    assert!(find(format!("\0{START}fn a()\n").as_bytes()).is_err());
}

#[test]
fn numbers_may_differ_and_definitions_may_recur() {
    let one = parse("fn f(A#1, A#1)\nstruct A\n  next: Vec<A#1>\n").unwrap();
    let two = "fn f(A#1, A#2)\nstruct A\n  next: Vec<A#2>\nstruct A\n  next: Vec<A#1>\n";
    assert_eq!(compare(&one, &parse(two).unwrap()).mismatches, []);
    let other = parse(&format!("{two}  more: u8\n")).unwrap();
    assert_eq!(compare(&one, &other).mismatches.len(), 1);
}

#[test]
fn a_users_type_is_not_the_standard_one_of_its_name() {
    let (standard, own) = (parse("fn f(String)\n"), parse("fn f(String#1)\nstruct String\n"));
    let [mismatch] = &compare(&standard.unwrap(), &own.unwrap()).mismatches[..] else { panic!() };
    assert!(mismatch.to_string().ends_with("a type of its own with the name of a standard one"));
}

#[test]
fn a_later_version_may_stand_beside_this_one() {
    let later = [b"\0", HEADING.as_bytes(), b"2\ntarget \xff"].concat();
    assert_eq!(find(&later), Err(Error::Version(2)));
    let both = [&later, format!("\0{START}fn a()\n\0").as_bytes()].concat();
    assert_eq!(find(&both), Ok(vec![parse("fn a()\n").unwrap()]));
}

#[test]
fn a_search_finds_what_a_plain_loop_does() {
    for (file, needle) in [("", "a"), ("a", "a"), ("b", "a"), ("aaab ab a", "ab"), ("aaa", "aa")] {
        let expected = (0..file.len()).filter(|&start| file[start..].starts_with(needle));
        assert!(occurrences(file.as_bytes(), needle).eq(expected), "{needle} in {file}");
    }
}
