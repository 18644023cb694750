//! `vtabula calls`. The fixtures count their own calls, and that is what a profile must agree with.

use serde_json::{Value, json};

use crate::manual::sources_of;
use crate::support::Sandbox;

pub const CALLGRIND: &str =
    "valgrind -q --tool=callgrind --dump-instr=yes --branch-sim=yes --callgrind-out-file=run.cg";
const PERF: &str = "perf record -q --no-buildid-cache -e cpu-clock -o run.perf";
const STACKS: &str = "-g --call-graph dwarf,1024";
pub const BUILD: &str = "g++ -O2 -g battle.cpp loops.cpp units.cpp -o battle";

pub fn battle() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.ok(concat!("cp '", env!("CARGO_MANIFEST_DIR"), "'/tests/cli/fixtures/* ."));
    sandbox
}

/// The site in a function.
#[track_caller]
fn site<'j>(json: &'j Value, function: &str) -> &'j Value {
    let is_in =
        |site: &&Value| site["function"].as_str().is_some_and(|it| it.starts_with(function));
    let found = json["sites"].as_array().unwrap().iter().find(is_in);
    found.unwrap_or_else(|| panic!("no site in {function}: {json:#}"))
}

fn targets(site: &Value) -> Vec<&str> {
    let names = site["targets"].as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap());
    let mut names: Vec<&str> = names.collect();
    names.sort_unstable();
    names
}

const STEPS: [&str; 3] =
    ["Archer::step(int) const", "Knight::step(int) const", "Wizard::step(int) const"];

#[test]
fn without_a_profile_the_counts_are_null_and_the_filters_choose() {
    let sandbox = battle();
    sandbox.ok(BUILD);
    let json = sandbox.json("vtabula calls battle --json");
    let forward = site(&json, "forward(");
    assert_eq!(
        json!([forward["slot_offset"], forward["tail_call"], forward["source"]["line"]]),
        json!([16, true, 17])
    );
    assert_eq!(
        json!([json["profile"], forward["calls"], forward["mispredicted"]]),
        json!([null, null, null])
    );

    let address = site(&json, "planned(")["address"].as_u64().unwrap();
    let disassembly = sandbox.ok(&format!("objdump -d battle | grep -E '^ *{address:x}:'"));
    assert!(disassembly.contains("call   *0x18("), "{disassembly}");
    for filter in ["--function PLANNED".to_owned(), format!("--address {address:#x}")] {
        let chosen = sandbox.json(&format!("vtabula calls battle --json {filter}"));
        assert_eq!(chosen["sites"], json!([site(&json, "planned(")]), "{filter}");
    }
    assert_eq!(sandbox.json("vtabula calls battle --json -l rust")["sites"], json!([]));
    assert!(sandbox.refused("vtabula calls battle --address xyz").contains("hexadecimal"));
}

#[test]
fn callgrind_gives_exact_counts_and_fitting_advice() {
    let sandbox = battle();
    sandbox.ok(BUILD);
    let counted = sandbox.json(&format!("{CALLGRIND} ./battle 10"));
    let json = sandbox.json("vtabula calls battle --profile run.cg --json");

    let scattered = site(&json, "scattered(");
    assert_eq!(scattered, &json["sites"][0], "it ranks above a steady site with thrice the calls");
    assert_eq!(
        json!([scattered["calls"], site(&json, "steady(")["calls"]]),
        json!([300_000, 900_000])
    );
    assert_eq!(json!([scattered["interface"], scattered["method"]]), json!(["Unit", "step"]));
    for target in scattered["targets"].as_array().unwrap() {
        let (class, _) = target["name"].as_str().unwrap().split_once("::").unwrap();
        assert_eq!(target["calls"], counted[class]);
    }
    let missed = scattered["mispredicted"].as_u64().unwrap();
    assert!(missed.abs_diff(counted["changes"].as_u64().unwrap()) <= 10, "{missed}, {counted}");
    assert_eq!(site(&json, "forward(")["calls"], 100_000);

    for (function, advice) in [
        ("scattered(", "batch"),
        ("steady(", "devirtualize"),
        ("sorted(", "predictable"),
        ("planned(", "long-callees"),
        ("rare(", "small-share"),
        ("forward(", "no-loop"),
    ] {
        assert_eq!(site(&json, function)["advice"]["kind"], advice, "{function}");
    }

    let text = sandbox.ok("vtabula calls battle --profile run.cg");
    let share = 100.0 * json["profile"]["share"].as_f64().unwrap();
    assert!(text.starts_with(&format!("Dispatch takes about {share:.0}% of this run;")), "{text}");
    assert!(text.contains("`Unit::step`") && text.contains("`final`"), "{text}");
    let chosen = sandbox.json("vtabula calls battle --profile run.cg --json --type wizard::plan");
    assert_eq!(chosen["sites"], json!([site(&json, "planned(")]));
}

#[test]
fn targets_that_take_turns_bring_a_warning() {
    let sandbox = battle();
    sandbox.ok(&format!(
        "sed -i 's/rand() % 3/i % 3/' battle.cpp && {BUILD} && {CALLGRIND} ./battle 2"
    ));
    let json = sandbox.json("vtabula calls battle --profile run.cg --json");
    assert_eq!(site(&json, "scattered(")["advice"]["kind"], "pattern");
    let profile = &json["profile"];
    assert_eq!(
        json!([profile["saving"], profile["upper_bound"]]),
        json!([site(&json, "steady(")["advice"]["saving"], true])
    );
}

/// `docs/benchmarks/calls.md` has the time that each kind of order takes on a real processor.
#[test]
fn no_saving_is_promised_for_an_order_that_a_processor_learns() {
    let sandbox = Sandbox::new();
    sandbox.write("orders.cpp", include_str!("../../../../benches/calls/orders.cpp"));
    sandbox.ok("g++ -O1 orders.cpp -o orders");
    for (order, advice) in [
        ("sorted 30000", "predictable"),
        ("AABB 30000", "pattern"),
        ("AABBCC 20003", "pattern"),
        ("random 300", "pattern"),
        ("random 5000", "batch"),
    ] {
        sandbox.ok(&format!("{CALLGRIND} ./orders {order} 300000"));
        let json = sandbox.json("vtabula calls orders --profile run.cg --json");
        let found = &site(&json, "step_all(")["advice"];
        assert_eq!(found["kind"], advice, "{order}");
        assert_eq!(json["profile"]["saving"] != 0.0, advice == "batch", "{order}");
        let names_the_method = found["text"].as_str().unwrap().contains("`Counter::step`");
        assert_eq!(names_the_method, advice != "predictable", "{order}");
    }
}

#[test]
fn a_few_samples_do_not_establish_one_target() {
    let sandbox = Sandbox::new();
    sandbox.write("orders.cpp", include_str!("../../../../benches/calls/orders.cpp"));
    sandbox.ok("g++ -O1 orders.cpp -o orders");
    // Each run ends after a second of processor time, which fixes the number of samples.
    let advice = |rate: u32| {
        let endless = "sh -c 'ulimit -t 1; ./orders A 1000 1000000000000; true'";
        sandbox.ok(&format!("{PERF} {STACKS} -F {rate} {endless}"));
        let json = sandbox.json("vtabula calls orders --profile run.perf --json");
        site(&json, "step_all(")["advice"]["kind"].clone()
    };
    assert_eq!([advice(20), advice(1000)], ["unknown-targets", "devirtualize"]);
}

#[test]
fn targets_that_no_stack_confirms_are_called_guesses() {
    let sandbox = Sandbox::new();
    sandbox.write("orders.cpp", include_str!("../../../../benches/calls/orders.cpp"));
    sandbox.ok("g++ -O1 orders.cpp -o orders");
    for (record, is_guessed) in [("", true), (STACKS, false)] {
        let endless = "sh -c 'ulimit -t 1; ./orders random 30000 1000000000000; true'";
        sandbox.ok(&format!("{PERF} {record} {endless}"));
        let json = sandbox.json("vtabula calls orders --profile run.perf --json");
        assert_ne!(site(&json, "step_all(")["targets"], json!([]), "{record}");
        let limits = json["profile"]["limits"].to_string();
        assert_eq!(limits.contains("are guessed"), is_guessed, "{record}: {limits}");
    }
}

/// The command has mapped the program by the time that it opens the pipe.
#[test]
fn a_file_that_changes_while_it_is_read_is_an_error() {
    let sandbox = battle();
    sandbox.ok(&format!("{BUILD} && {CALLGRIND} ./battle 1 && mkfifo pipe"));
    for (change, cause) in [
        (": >copy", "was cut short while it was being read"),
        ("cat battle 1<>copy", "copy changed while it was being read"),
    ] {
        let message = sandbox.refused(&format!(
            "cp battle copy && touch -d yesterday copy
            ({change}; cat run.cg) >pipe &
            vtabula calls copy --profile pipe"
        ));
        assert!(message.contains(cause), "{change}: {message}");
    }
}

#[test]
fn every_call_through_a_retpoline_is_mispredicted() {
    let sandbox = battle();
    sandbox.ok(&format!(
        "{BUILD} -mindirect-branch=thunk -fcf-protection=none && {CALLGRIND} ./battle 1"
    ));
    let json = sandbox.json("vtabula calls battle --profile run.cg --json");
    let sorted = site(&json, "sorted(");
    assert_eq!(
        json!([
            sorted["calls"],
            sorted["mispredicted"],
            sorted["targets"],
            sorted["advice"]["kind"]
        ]),
        json!([30_000, 30_000, [], "retpoline"])
    );
    assert!(json["profile"]["share"].as_f64().unwrap() < 1.0, "{json:#}");
}

#[test]
fn a_costly_site_without_a_loop_is_not_called_negligible() {
    let sandbox = battle();
    let only_forward = "sed -i '/sum += scattered/d' battle.cpp";
    sandbox.ok(&format!("{only_forward} && {BUILD} && {CALLGRIND} ./battle 100"));
    let text = sandbox.ok("vtabula calls battle --profile run.cg");
    assert!(text.lines().next().unwrap().ends_with("no simple remedy."), "{text}");
}

#[test]
fn a_part_of_a_run_is_named() {
    let sandbox = battle();
    sandbox.ok(&format!(
        "{BUILD} && {CALLGRIND} --dump-every-bb=2000000 ./battle 8 && cat run.cg* >whole"
    ));
    let first_line =
        |file| sandbox.ok(&format!("vtabula calls battle --profile {file} | sed -n 1p"));
    let dumps = sandbox.ok("ls run.cg* | wc -l");
    assert!(first_line("run.cg").contains(&format!("% of part {} of this run", dumps.trim())));
    assert!(first_line("run.cg.1").contains("% of part 1 of this run"));
    assert!(first_line("whole").contains("% of this run"));
    let text = sandbox.ok("vtabula calls battle --profile run.cg.1");
    assert!(text.contains("`cat NAME* >whole`"), "{text}");
    sandbox.ok(&format!("{CALLGRIND} --separate-threads=yes ./battle 1"));
    assert!(first_line("run.cg-01").contains("% of thread 1 of this run"));
}

#[test]
fn short_methods_that_call_each_other_are_not_long() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "chain.cpp",
        "#include <cstdlib>
        struct Node { Node *next; virtual int value() = 0; };
        struct End : Node { int value() override { return 0; } };
        template <int N> struct Add : Node { int value() override { return next->value() * 3 + N; } };
        int main() {
            Node *first = new End;
            for (int i = 0; i < 10000; i++) {
                Node *node = rand() % 2 ? (Node *)new Add<1> : new Add<2>;
                node->next = first, first = node;
            }
            for (int i = 0; i < 60; i++) first->value();
        }",
    );
    sandbox.ok(&format!("g++ -O1 chain.cpp -o chain && {CALLGRIND} ./chain"));
    let json = sandbox.json("vtabula calls chain --profile run.cg --json");
    assert_eq!(site(&json, "Add<1>::value")["advice"]["kind"], "no-loop");
}

#[test]
fn callgrinds_options_change_nothing() {
    let sandbox = battle();
    sandbox.ok(BUILD);
    let summary = |options: &str| {
        sandbox.ok(&format!("rm -f run.cg && {CALLGRIND} {options} ./battle 2"));
        let json = sandbox.json("vtabula calls battle --profile run.cg --json");
        ["scattered(", "steady(", "forward("].map(|function| {
            let site = site(&json, function);
            json!([site["calls"], site["targets"], site["callee_instructions"]])
        })
    };
    let plain = summary("");
    for options in [
        "--collect-jumps=yes --cache-sim=yes --LL=1048576,16,64",
        "--compress-strings=no --compress-pos=no --dump-line=no",
        "--separate-callers=2 --skip-plt=no",
        "--combine-dumps=yes --dump-every-bb=100000",
    ] {
        assert_eq!(summary(options), plain, "{options}");
    }
}

#[test]
fn sites_and_targets_may_be_in_shared_libraries() {
    let sandbox = battle();
    sandbox.ok("g++ -O2 -shared -fPIC units.cpp -o libunits.so
        g++ -O2 -shared -fPIC loops.cpp -o libloops.so.1.0 -Wl,-soname,libloops.so.1
        ln -s libloops.so.1.0 libloops.so.1 && ln -s libloops.so.1 libloops.so
        g++ -O2 -no-pie battle.cpp -L. -lloops -lunits -Wl,-rpath,$PWD -o battle");
    sandbox.ok(&format!("{CALLGRIND} ./battle 2 && {PERF} {STACKS} ./battle 500"));
    for profile in ["run.cg", "run.perf"] {
        let json = sandbox.json(&format!("vtabula calls libloops.so --profile {profile} --json"));
        let scattered = site(&json, "scattered(");
        assert_eq!((targets(scattered), &scattered["method"]), (STEPS.to_vec(), &json!("step")));
        assert!(scattered["targets"][0]["file"].as_str().unwrap().ends_with("/libunits.so"));
        let text = sandbox.ok(&format!("vtabula calls libunits.so --profile {profile}"));
        assert!(text.starts_with("Dispatch in this file takes under 0.1%"), "{text}");
        assert!(text.contains("libloops.so.1.0`"), "{text}");
    }
}

#[test]
fn a_fixed_address_a_stripped_copy_and_another_name_will_do() {
    let sandbox = battle();
    sandbox.ok(&format!("{BUILD} -no-pie && strip battle -o copy"));
    sandbox.ok(&format!("{CALLGRIND} ./battle 2 && {PERF} {STACKS} ./battle 500"));
    for profile in ["run.cg", "run.perf"] {
        let of = |file| sandbox.json(&format!("vtabula calls {file} --profile {profile} --json"));
        let (whole, stripped) = (of("battle"), of("copy"));
        let scattered = site(&whole, "scattered(");
        let mut sites = stripped["sites"].as_array().unwrap().iter();
        let same = sites.find(|site| site["address"] == scattered["address"]).unwrap();
        assert_eq!(json!([same["calls"], same["interface"]]), json!([scattered["calls"], "Unit"]));
    }
}

#[test]
fn calls_that_match_a_compilers_guess_are_counted() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "guess.cpp",
        "struct Base { virtual int get() { return 1; } };
        Base *other();
        __attribute__((noipa)) int ask(Base *base) { return base->get() + 1; }
        int main() {
            Base base, *bases[] = {&base, &base, &base, other()};
            for (int i = 0; i < 4000; i++) ask(bases[i % 4]);
        }",
    );
    sandbox.write(
        "other.cpp",
        "struct Base { virtual int get() { return 1; } };
        struct Other : Base { int get() override { return 2; } };
        Base *other() { return new Other; }",
    );
    sandbox.ok(&format!("g++ -O2 guess.cpp other.cpp -o guess && {CALLGRIND} ./guess"));
    let json = sandbox.json("vtabula calls guess --profile run.cg --json");
    let ask = site(&json, "ask(");
    assert_eq!(ask["guesses"].as_array().unwrap().len(), 1, "g++ no longer guesses here");
    let seen = |at: usize| json!([ask["targets"][at]["name"], ask["targets"][at]["calls"]]);
    assert_eq!(
        json!([ask["calls"], seen(0), seen(1)]),
        json!([4000, ["Base::get()", 3000], ["Other::get()", 1000]])
    );

    // Perf samples only the target that was not guessed, and that is not the only one.
    sandbox.ok(&format!(
        "sed -i s/4000/100000000/ guess.cpp && g++ -O2 guess.cpp other.cpp -o guess && {PERF} {STACKS} ./guess"
    ));
    let json = sandbox.json("vtabula calls guess --profile run.perf --json");
    assert_ne!(site(&json, "ask(")["advice"]["kind"], "devirtualize");
}

#[test]
fn the_profile_tells_methods_from_plain_functions() {
    let sandbox = battle();
    sandbox.write(
        "pointers.cpp",
        r#"#include "units.h"
        using Step = int (*)(Unit *, int);
        __attribute__((noipa)) int loaded_elsewhere(Step step, Unit *unit) { return step(unit, 1) + 1; }

        struct File { struct Operations { int (*read)(File *); } *operations; };
        int read_disk(File *) { return 1; }
        __attribute__((noipa)) int like_a_method(File *file) { return file->operations->read(file) + 1; }

        int main() {
            File::Operations operations{read_disk};
            File file{&operations};
            like_a_method(&file);
            for (int i = 0; i < 300; i++) {
                Unit *unit = make_unit(i % 3);
                loaded_elsewhere((Step)(unit->*&Unit::step), unit);
            }
        }"#,
    );
    sandbox.ok(&format!("g++ -O2 -w pointers.cpp units.cpp -o pointers && {CALLGRIND} ./pointers"));
    let json = sandbox.json("vtabula calls pointers --profile run.cg --json");
    let found = site(&json, "loaded_elsewhere(");
    assert_eq!(
        json!([found["found_by_profile"], found["slot_offset"], found["calls"]]),
        json!([true, 16, 300])
    );
    assert_eq!(targets(found), STEPS);
    assert!(!json.to_string().contains("like_a_method"), "{json:#}");
}

#[test]
fn perf_tells_the_targets_where_its_call_chains_can() {
    let sandbox = battle();
    let profile = |flags: &str, record: &str| {
        sandbox.ok(&format!("{BUILD} {flags} && {PERF} {record} ./battle 1000"));
        sandbox.json("vtabula calls battle --profile run.perf --json")
    };
    let advice = |json: &Value, function| site(json, function)["advice"]["kind"].clone();
    for (flags, record) in [("-fno-omit-frame-pointer", "-g"), ("", STACKS)] {
        let json = profile(flags, record);
        assert_eq!(targets(site(&json, "scattered(")), STEPS, "{record}");
        assert_eq!(
            json!([site(&json, "scattered(")["calls"], advice(&json, "scattered(")]),
            json!([null, "batch"])
        );
        assert_eq!(site(&json, "steady(")["targets"][0]["name"], STEPS[0], "{record}");
        if record == STACKS {
            assert_eq!(targets(site(&json, "steady(")), STEPS[..1]);
            assert_eq!(advice(&json, "planned("), "long-callees");
        }
    }
    // Four loops through one slot take turns, each for about one sample.
    let json = profile("", "");
    assert_eq!(
        json!([site(&json, "steady(")["targets"], advice(&json, "steady(")]),
        json!([[], "unknown-targets"])
    );

    sandbox.ok("sed -i 's/ + steady.*/;/; /forward/d' battle.cpp");
    let json = profile("-Wl,--build-id=none", "-g");
    assert_eq!(targets(site(&json, "scattered(")), STEPS, "one loop needs no call chain");
    sandbox.ok("touch battle");
    assert!(sandbox.refused("vtabula calls battle --profile run.perf").contains("another build"));
}

#[test]
fn a_tail_call_does_not_take_the_samples_of_another_site() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "stale.cpp",
        "#include <cstdlib>
        struct Slow { virtual int spin(int); };
        struct Quick { virtual int get(int); };
        int Slow::spin(int x) {
            void (*volatile into_libc)() = abort;
            for (int i = 0; i < 300; i++) x = (x ^ (x >> 7)) * 31 + i;
            return x;
        }
        int Quick::get(int x) { return x + 1; }
        __attribute__((noipa)) int plain(Slow &slow, int x) { return slow.spin(x) + 1; }
        __attribute__((noipa)) int tail(Quick &quick, int x) { return quick.get(x); }
        int main() {
            Slow slow;
            Quick quick;
            for (int i = 0, x = 0; i < 500000; i++) {
                x = plain(slow, x);
                for (int j = 0; j < 50; j++) x = tail(quick, x);
            }
        }",
    );
    sandbox.ok(&format!(
        "g++ -O2 -fPIE -pie -mno-red-zone -fno-devirtualize stale.cpp -o stale && {PERF} {STACKS} ./stale"
    ));
    let json = sandbox.json("vtabula calls stale --profile run.perf --json");
    let tails = json["sites"].as_array().unwrap().iter().filter(|site| site["tail_call"] == true);
    let given: u64 = tails.map(|site| site["samples"].as_u64().unwrap()).sum();
    let own = sandbox.json("perf script -G -F ip,sym -i run.perf | grep -vc Slow::spin || true");
    assert!(given <= own.as_u64().unwrap(), "{own}: {json:#}");
}

#[test]
fn an_unfit_profile_is_refused_with_the_cause() {
    let sandbox = battle();
    sandbox.ok(&format!(
        "{BUILD} && {CALLGRIND} ./battle 1 && {PERF} -g ./battle 100
        valgrind -q --tool=callgrind --callgrind-out-file=lines.cg ./battle 1
        valgrind -q --tool=callgrind --dump-instr=yes --callgrind-out-file=plain.cg ./battle 1
        {CALLGRIND} --instr-atstart=no --callgrind-out-file=off.cg ./battle 1
        perf record -q -N -e page-faults -o faults.perf ./battle 1
        perf record -q -N -e cpu-clock -z -o packed.perf ./battle 100
        head -c 20000 run.cg >cut.cg && head -c 2000 run.perf >cut.perf && : >empty
        mkdir new && sed -i 's/^LOOP(steady/int added(int x) {{ return x * x; }}\\n&/' loops.cpp
        g++ -O2 battle.cpp loops.cpp units.cpp -o new/battle && g++ -O2 -c loops.cpp
        g++ -O2 -shared -fPIC units.cpp -o unused.so"
    ));
    for (file, profile, cause) in [
        ("new/battle", "run.cg", "it is of another build of battle"),
        ("new/battle", "run.perf", "it is of another build of battle"),
        ("unused.so", "run.cg", "the run spent no time in unused.so"),
        ("unused.so", "run.perf", "the run spent no time in unused.so"),
        ("loops.o", "run.cg", "a profile applies only to a linked ELF"),
        ("battle", "lines.cg", "it has no instruction addresses; record it with\n  valgrind"),
        ("battle", "plain.cg", "it has no branch counts; record it with\n  valgrind"),
        ("battle", "faults.perf", "it has no samples of time"),
        ("battle", "packed.perf", "the perf data is compressed"),
        ("battle", "cut.cg", "it is cut short"),
        ("battle", "cut.perf", "it is cut short"),
        ("battle", "off.cg", "it records no time"),
        ("battle", "empty", "it is empty"),
        ("battle", "battle", "it is neither a callgrind file nor perf data"),
        ("battle", "units.h", "it is neither a callgrind file nor perf data"),
        ("battle", "missing", "No such file"),
    ] {
        let message = sandbox.refused(&format!("vtabula calls {file} --profile {profile}"));
        assert!(message.starts_with(&format!("error: {profile}: {cause}")), "{file}: {message}");
    }
    let piped = sandbox.refused("vtabula calls battle --profile <(cat run.perf)");
    assert!(piped.contains("cannot come through a pipe"), "{piped}");
    sandbox.ok("vtabula calls battle --profile <(cat run.cg)");
}

#[test]
fn a_rebuild_that_moves_one_site_by_a_byte_is_another_build() {
    let sandbox = battle();
    let build = format!("{BUILD} -static -falign-functions=64");
    sandbox.ok(&format!(
        "{build} && {CALLGRIND} ./battle 1 && nm battle >before &&
        sed -i 's/return unit.step/asm(\"nop\"); &/' loops.cpp && {build} && nm battle | cmp - before"
    ));
    let message = sandbox.refused("vtabula calls battle --profile run.cg");
    assert!(message.contains("another build of battle: the file lacks 1 of"), "{message}");
}

#[test]
fn a_rebuild_that_calls_another_method_in_the_same_place_is_another_build() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "two.cpp",
        "struct Base { virtual ~Base() {} virtual int f() = 0; virtual int g() = 0; };
        template <int N> struct Is : Base { int f() override { return N; } int g() override { return -N; } };
        __attribute__((noipa)) int ask(Base *base) { return base->METHOD() + 1; }
        int main() { ask(new Is<1>), ask(new Is<2>); }",
    );
    sandbox.ok(&format!("g++ -O1 -DMETHOD=f two.cpp -o two && {CALLGRIND} ./two"));
    sandbox.ok("vtabula calls two --profile run.cg && g++ -O1 -DMETHOD=g two.cpp -o two");
    let message = sandbox.refused("vtabula calls two --profile run.cg");
    assert!(message.contains("is through slot 24, but ran slot 16"), "{message}");
}

#[test]
fn the_class_of_a_site_fits_its_targets_in_other_files() {
    let sandbox = Sandbox::new();
    sandbox.write("base.h", "struct Base { virtual int get(); }; int ask(Base *); Base *inside();");
    sandbox.write(
        "library.cpp",
        r#"#include "base.h"
        int Base::get() { return 0; }
        struct Inside : Base { int get() override { return 1; } };
        Base *inside() { return new Inside; }
        int ask(Base *base) { return base->get() + 1; }"#,
    );
    sandbox.write(
        "main.cpp",
        r#"#include "base.h"
        struct Outside : Base { int get() override { return 2; } };
        int main() { ask(inside()), ask(new Outside); }"#,
    );
    sandbox.ok(&format!(
        "g++ -O1 -shared -fPIC library.cpp -o library.so &&
        g++ -O1 main.cpp $PWD/library.so -o main && {CALLGRIND} ./main"
    ));
    let json = sandbox.json("vtabula calls library.so --profile run.cg --json");
    assert_eq!(site(&json, "ask(")["interface"], "Base");
}

#[test]
fn samples_on_a_branch_around_a_site_are_not_the_sites() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "skip.cpp",
        "volatile bool wanted;
        struct Base { virtual void run() { for (int i = 0; i < 300; i++) wanted = false; } };
        __attribute__((noipa)) void never(Base *base) {
            for (int i = 0; i < 300; i++) if (__builtin_expect(wanted, true)) base->run();
        }
        int main() {
            Base base;
            void (*volatile run)(Base *) = (void (*)(Base *))&Base::run;
            for (int i = 0; i < 1000000; i++) never(&base), run(&base);
        }",
    );
    assert!(sandbox.ok("g++ -O1 -w skip.cpp -o skip && vtabula calls skip").contains("never("));
    for record in [STACKS, "-g"] {
        sandbox.ok(&format!("{PERF} {record} ./skip"));
        let json = sandbox.json("vtabula calls skip --profile run.perf --json");
        assert_eq!(json["sites"], json!([]), "{record}");
    }
}

#[test]
fn show_finds_the_tables_that_hold_a_method() {
    let sandbox = sources_of("command.md");
    sandbox.ok("g++ -shared -fPIC shapes.cpp -o a.so");
    let symbol = "_ZNK3geo5Shape4nameEv";
    let address = sandbox.ok(&format!("nm a.so | sed -n 's/ T {symbol}$//p'"));
    let holders = |query: &str| {
        let json = sandbox.json(&format!("vtabula show a.so '{query}' --json"));
        let holder = |it: &Value| {
            let table = &json["vtables"][it["vtable"].as_u64().unwrap() as usize];
            format!("{}+{}", table["type"].as_str().unwrap(), it["offset"])
        };
        json["matches"].as_array().unwrap().iter().map(holder).collect::<Vec<_>>()
    };
    for query in
        ["geo::Shape::name() const", "Shape::name", symbol, &format!("0x{}", address.trim())]
    {
        assert_eq!(holders(query), ["geo::Circle+24", "geo::Shape+24"], "{query}");
    }
    assert!(sandbox.refused("vtabula show a.so Square::aera").contains("\n  geo::Square::area\n"));
    assert_eq!(holders("area"), ["geo::Circle+16", "geo::Square+16"]);

    let sandbox = sources_of("dispatch.md");
    sandbox.ok("rustc -g books.rs");
    let types = |query: &str| {
        let json = sandbox.json(&format!("vtabula show books '{query}' --json"));
        json["vtables"].as_array().unwrap().iter().map(|it| it["type"].clone()).collect::<Vec<_>>()
    };
    assert_eq!(types("EBook::get_file_type"), ["books::EBook"]);
    assert_eq!(types("FileType::get_file_type"), types("FileType"));
    assert_eq!(types("FileType::drop"), types("FileType"));
}
