//! The figures, groupings, growth and budget of `vtabula size`.

use serde_json::{Value, json};

use crate::builds::{Toolchain, group, sandbox};
use crate::size_experiment::{assert_close, loaded_bytes};
use crate::support::Sandbox;

const COLUMNS: [&str; 7] = [
    "tables",
    "table_bytes",
    "rtti_bytes",
    "relocation_bytes",
    "code_bytes",
    "data_bytes",
    "total_bytes",
];

/// The number and total size of the symbols whose lines in `nm -S` match.
fn by_nm(sandbox: &Sandbox, file: &str, pattern: &str) -> (usize, u64) {
    let lines = sandbox.ok(&format!("nm -S -t d --defined-only {file} | grep -E '{pattern}'"));
    (
        lines.lines().count(),
        lines.lines().map(|line| line.split(' ').nth(1).unwrap().parse::<u64>().unwrap()).sum(),
    )
}

pub fn assert_adds_up(report: &Value) {
    for grouping in ["by_type", "by_interface", "by_namespace"] {
        for column in COLUMNS {
            let rows = report[grouping]["groups"]
                .as_array()
                .unwrap()
                .iter()
                .chain([&report[grouping]["shared"]]);
            let sum: u64 = rows.map(|row| row[column].as_u64().unwrap()).sum();
            assert_eq!(sum, report["total"][column], "{grouping} {column}");
        }
    }
}

#[test]
fn bytes_agree_with_the_symbol_table() {
    let sandbox = sandbox();
    Toolchain::Gcc.build(&sandbox, "plugins", "-O1");
    for file in ["plugins", "plugins.o"] {
        let report = sandbox.json(&format!("vtabula size --json {file}"));
        assert_adds_up(&report);
        let (tables, table_bytes) = by_nm(&sandbox, file, " _ZTV[^@]*$");
        assert_eq!(
            (&report["total"]["tables"], &report["total"]["table_bytes"]),
            (&json!(tables), &json!(table_bytes))
        );
        assert_eq!(report["total"]["rtti_bytes"], by_nm(&sandbox, file, " _ZT[IS]").1);

        // A function may be followed by one byte of padding.
        let assert_code = |row: &Value, pattern| {
            let (functions, bytes) = by_nm(&sandbox, file, &format!(" W .*({pattern})"));
            let code = row["code_bytes"].as_u64().unwrap();
            assert!(
                (bytes..=bytes + 16 * functions as u64).contains(&code),
                "{file} {pattern}: {code}, not {bytes}"
            );
        };
        assert_code(group(&report, "by_type", "archive::Zip"), "3Zip(4|12|D[02])|WorkILi[34]00E");
        assert_code(&report["by_type"]["shared"], "WorkILi200E");
        assert_code(
            group(&report, "by_namespace", "archive"),
            "7archive3(Zip|Tar)(4|12|D[02])|WorkILi[2345]00E",
        );
        assert_eq!(group(&report, "by_interface", "Plugin")["tables"], 4);
    }
    // Zip's table has five pointers and its RTTI three, at 24 bytes for each relocation.
    assert_eq!(
        group(&sandbox.json("vtabula size --json plugins"), "by_type", "archive::Zip")["relocation_bytes"],
        8 * 24
    );
}

#[test]
fn exported_methods_are_not_kept_by_their_tables() {
    let sandbox = sandbox();
    sandbox.ok("g++ -w -shared -fPIC plugins.cpp -o open.so && g++ -w -shared -fPIC -fvisibility=hidden plugins.cpp -o closed.so");
    let code = |file| {
        group(&sandbox.json(&format!("vtabula size --json {file}")), "by_type", "archive::Zip")["code_bytes"].clone()
    };
    assert_eq!(code("open.so"), 0);
    assert!(
        code("closed.so").as_u64().unwrap() >= by_nm(&sandbox, "closed.so", " t .*WorkILi400E").1
    );
}

#[test]
fn growth_and_budgets() {
    let sandbox = sandbox();
    sandbox.ok("g++ -w plugins.cpp -o new && g++ -w -DNO_LOG plugins.cpp -o old");
    let growth = sandbox.json("vtabula size --json old new");
    let grown = growth["by_type"]["groups"].as_array().unwrap();
    assert_eq!(
        [&grown[0]["name"], &grown[1]["name"], &grown[0]["old"]],
        [&json!("Sink"), &json!("Log"), &Value::Null]
    );

    let (bytes, total) =
        (growth["growth_bytes"].as_u64().unwrap(), growth["new"]["total_bytes"].as_u64().unwrap());
    let status = |arguments: String| sandbox.run(&format!("vtabula size {arguments}")).status;
    assert_eq!(status(format!("old new --budget {bytes}")), 0);
    assert_eq!(status(format!("old new --budget {}", bytes - 1)), 1);
    assert_eq!(status("new old --budget 0".into()), 0);
    assert_eq!(status(format!("new --budget {total}")), 0);
    assert_eq!(status(format!("new --json --budget {}", total - 1)), 1);
    assert_eq!(status("new --budget 1MiB".into()), 0);
    assert!(sandbox.run("vtabula size new --budget 1KiB").stdout.contains("over budget"));
    assert!(sandbox.refused("vtabula size new --budget lots").contains("64KiB"));
    assert!(sandbox.refused("vtabula size old plugins.cpp").contains("plugins.cpp"));

    let text = sandbox.ok("vtabula size new --by type --top 1");
    assert!(
        text.contains("archive::Zip") && text.contains("(5 more)") && !text.contains("NAMESPACE"),
        "{text}"
    );
}

#[test]
fn duplicate_rust_tables() {
    let sandbox = sandbox();
    sandbox.ok("rustc --edition 2021 -O --crate-type rlib codec.rs && rustc --edition 2021 -O --extern codec=libcodec.rlib codec_user.rs");
    let printed: Vec<u64> =
        sandbox.ok("./codec_user").split_whitespace().map(|word| word.parse().unwrap()).collect();
    let report = sandbox.json("vtabula size --json codec_user");
    assert_adds_up(&report);
    let duplicates = report["duplicates"].as_array().unwrap();
    let ours: Vec<_> =
        duplicates.iter().filter(|duplicate| duplicate["interface"] == "codec::Codec").collect();
    assert_eq!((ours.len(), &ours[0]["type"]), (1, &json!("codec::Hex")));
    let addresses: Vec<u64> = serde_json::from_value(ours[0]["addresses"].clone()).unwrap();
    assert_eq!(addresses[1] - addresses[0], printed[0].abs_diff(printed[1]));
    assert_eq!(group(&report, "by_interface", "codec::Codec")["tables"], 4);
    assert_eq!(group(&report, "by_namespace", "codec")["tables"], 4);
}

#[test]
fn an_explanation_names_the_costly_method_and_the_user() {
    let sandbox = sandbox();
    Toolchain::Gcc.build(&sandbox, "plugins", "-O1");
    let explained = sandbox.json("vtabula size --json plugins --explain Zip");
    let [zip] = &explained["groups"].as_array().unwrap()[..] else { panic!("{explained}") };
    assert_eq!((&zip["name"], &zip["users"]), (&json!("archive::Zip"), &json!(["main"])));
    assert_eq!(zip["keeps"][0]["name"], "archive::Zip::never_called(unsigned int)");

    // The linker says what that method costs the whole hierarchy, once its bodies are empty.
    let explained = sandbox.json("vtabula size --json plugins --explain Plugin --by base");
    let method = &explained["groups"][0]["methods"][0];
    assert_eq!(method["name"], "never_called(unsigned int)");
    let whole = loaded_bytes(&sandbox, "plugins");
    sandbox.ok("sed -i '/never_called/s/return .*;/return 0;/' plugins.cpp");
    Toolchain::Gcc.build(&sandbox, "plugins", "-O1");
    let saved = whole - loaded_bytes(&sandbox, "plugins");
    assert_close("one method", method["bytes"].as_f64().unwrap(), saved);

    let text = sandbox.ok("vtabula size plugins --explain Sink");
    assert!(text.contains("Sink::write(") && text.contains("USED BY\nLog::open("), "{text}");
    assert!(sandbox.refused("vtabula size plugins --explain Rar").contains("`Rar`"));
}

#[test]
fn the_manuals_commands_run() {
    let sandbox = sandbox();
    sandbox.ok("g++ -w plugins.cpp -o app && g++ -w -DNO_LOG plugins.cpp -o old");
    let manual = include_str!("../../../../docs/size-and-check.md");
    let commands: Vec<&str> = manual.lines().filter(|line| line.starts_with("vtabula ")).collect();
    assert!(commands.len() > 5);
    for command in commands {
        let ran = sandbox.run(command);
        assert!(ran.status <= 1 && !ran.stdout.is_empty(), "{command}: {ran:?}");
    }
}

#[test]
fn a_budget_holds_for_every_part_of_a_universal_file() {
    let sandbox = sandbox();
    let build = |arch: &str, flags: &str| {
        sandbox.ok(&format!(
            "clang++-19 --target={arch}-apple-macos13 -w -std=c++17 {flags} -c plugins.cpp && ld64.lld-19 \
             -arch {arch} -platform_version macos 13 13 -dead_strip -undefined dynamic_lookup plugins.o -o {arch}"
        ));
        sandbox.json(&format!("vtabula size --json {arch}"))["total"]["total_bytes"]
            .as_u64()
            .unwrap()
    };
    let (small, large) = (build("x86_64", "-O1 -DNO_ZIP -DNO_TAR"), build("arm64", "-O1"));
    sandbox.ok("llvm-lipo-19 -create x86_64 arm64 -output both");
    let ran = sandbox.run(&format!("vtabula size both --budget {small}"));
    assert!(ran.status == 1 && ran.stderr.contains("aarch64"), "{ran:?}");
    sandbox.ok(&format!("vtabula size both --budget {large}"));

    assert!(sandbox.ok("vtabula show arm64 __ZTV3Log").contains("vtable for Log"));
    let address = sandbox.json("vtabula show --json arm64 Log")["vtables"][0]["address"].as_u64();
    let explained = sandbox
        .json(&format!("vtabula size --json arm64 --by type --explain {:#x}", address.unwrap()));
    assert_eq!(explained["groups"][0]["name"], "Log");
}

#[test]
fn a_saving_takes_in_the_tables_that_only_its_code_uses() {
    // Each `Part` is a table of one row. One of them goes with the makers, and the other stays.
    let source = "
        volatile int sink;
        #define X8(s) s s s s s s s s
        struct Part { virtual void run() = 0; };
        struct Small : Part { void run() override { sink = 1; } };
        struct Large : Part { void run() override { X8(X8(X8(sink = sink * 3;))) } };
        struct Maker { virtual Part *make() = 0; };
        template <int> struct Makes : Maker { Part *make() override { return new Large; } };
        Maker *volatile maker; Part *volatile part;
        int main() {
        #ifndef WITHOUT
          maker = new Makes<1>; maker = new Makes<2>;
        #endif
          part = new Small;
        }";
    let sandbox = sandbox();
    sandbox.write("app.cpp", source);
    Toolchain::Gcc.build(&sandbox, "app", "-O1");
    let explained = sandbox.json("vtabula size --json app --by interface --explain Maker");
    let whole = crate::size_experiment::loaded_bytes(&sandbox, "app");
    Toolchain::Gcc.build(&sandbox, "app", "-O1 -DWITHOUT");
    let real = whole - crate::size_experiment::loaded_bytes(&sandbox, "app");
    let saving = explained["groups"][0]["saving_bytes"].as_f64().unwrap();
    crate::size_experiment::assert_close("two makers", saving, real);
    assert!(explained["groups"][0]["methods"][0]["bytes"].as_f64().unwrap() <= saving);
}

#[test]
fn an_address_explains_the_row_of_its_type() {
    let source = "
        struct Empty {};
        struct Pet : Empty { virtual int legs() = 0; };
        struct Dog : Pet { int legs() override { return 4; } };
        struct Hen : Pet { int legs() override { return 2; } };
        Pet *volatile pet;
        int main() { pet = new Dog; pet = new Hen; }";
    let sandbox = sandbox();
    sandbox.write("app.cpp", source);
    Toolchain::Gcc.build(&sandbox, "app", "-O1");
    let line = "vtabula size --json app --explain 0x$(nm app | awk '/_ZTV3Dog/ { print $1 }')";
    let explained = sandbox.json(line);
    assert_eq!(explained["groups"][0]["name"], "Dog");
    // `Empty` has no table either, and is no interface.
    assert_eq!(explained["groups"][1]["name"], "Pet");
}
