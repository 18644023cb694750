use plugin_api::versions::*;
use plugin_tests::{call, load};
use vtabula::plugin::Error;

#[test]
fn a_new_host_runs_the_default_for_an_old_plugin() {
    let tool = call!(load("first"), old_tool() -> Box<dyn new::Tool>, ());
    assert_eq!(tool.greet("hi".into(), ('[', ']')), "hi [old]");
    let spawned = tool.spawn(new::Options { width: 2, height: 3 });
    assert_eq!(spawned.greet("hi".into(), ('[', ']')), "hi [old 2x3]");
}

#[test]
fn a_default_body_has_its_statics_once() {
    let mut theirs = call!(load("first"), old_tool() -> Box<dyn new::Tool>, ());
    let own: &mut dyn new::Tool = &mut Hammer(String::new());
    assert_eq!([own.ticket(0), theirs.ticket(0), own.ticket(0)], [0, 1, 2]);
}

#[test]
fn a_new_host_runs_a_new_plugins_override() {
    let tool = call!(load("first"), new_tool() -> Box<dyn new::Tool>, ());
    assert_eq!(tool.greet("hi".into(), ('[', ']')), "bang");
}

#[test]
fn an_old_host_and_a_new_plugin_call_each_other() {
    let plugin = load("first");
    assert_eq!(call!(plugin, new_tool() -> Box<dyn old::Tool>, ()).name(), "new");
    let own = Hammer("own".into());
    assert_eq!(call!(plugin, greet(&dyn old::Tool) -> String, (&own,)), "hello <own>");
    assert_eq!(call!(plugin, greet(&dyn new::Tool) -> String, (&own,)), "bang");
}

#[test]
fn plugins_that_grew_apart_meet_only_in_what_the_host_knows() {
    let tool = call!(load("first"), new_tool() -> Box<dyn old::Tool>, ());
    assert_eq!(call!(load("second"), weigh(Box<dyn old::Tool>) -> (f64, f64), (tool,)), (2.0, 3.0));
}

#[test]
fn any_other_change_is_refused() {
    let plugin = load("first");
    macro_rules! refused {
        ($name:literal as $ty:ty: $message:literal) => {
            let error = plugin.function::<$ty>($name).unwrap_err();
            let Error::Mismatch { mismatches, .. } = &error else { panic!("{error}") };
            assert_eq!(mismatches[0].to_string(), $message);
            assert!(error.to_string().contains($message));
        };
    }
    refused!("old_tool" as fn() -> Box<dyn required::Tool>: "method `Tool::size` differs: the host has \
        `fn size(&self) -> u32`, the plugin lacks it; an added method needs a default body");
    refused!("old_tool" as fn() -> Box<dyn removed::Tool>: "method `Tool::name` differs: the host lacks \
        it, the plugin has `fn name(&self) -> &str`; an added method needs a default body");
    refused!("old_tool" as fn() -> Box<dyn renamed::Tool>: "method `Tool::title` differs: the host has \
        `fn title(&self) -> &str`, the plugin has `fn name(&self) -> &str`");
    refused!("old_tool" as fn() -> Box<dyn inserted::Tool>: "method `Tool::size` differs: the host has \
        `fn size(&self) -> u32`, the plugin has `fn name(&self) -> &str`; methods must keep their places, \
        so add new ones at the end");
    refused!("old_tool" as fn() -> Box<dyn owned::Tool>: "method `Tool::name` differs: the host has \
        `fn name(&self) -> String`, the plugin has `fn name(&self) -> &str`");
    refused!("old_tool" as fn() -> Box<dyn forever::Tool>: "method `Tool::name` differs: the host has \
        `fn name(&self) -> &'static str`, the plugin has `fn name(&self) -> &str`");
    refused!("old_tool" as fn() -> Box<dyn exclusive::Tool>: "method `Tool::name` differs: the host has \
        `fn name(&mut self) -> &str`, the plugin has `fn name(&self) -> &str`");
    refused!("new_tool" as fn() -> Box<dyn fork::Tool>: "method `Tool::weight` differs: the host has \
        `fn weight(&self, f64) -> f64`, the plugin has `fn greet(&self, String, (char, char)) -> String`");
    refused!("old_tool" as fn() -> Box<dyn wider::Tool>: "struct `Options`, which method `Tool::spawn` \
        uses, differs: the host has `width: u64`, the plugin has `width: u32`");
    refused!("old_tool" as fn() -> Box<dyn swapped::Tool>: "struct `Options`, which method `Tool::spawn` \
        uses, differs: the host has `height: u32`, the plugin has `width: u32`");
    refused!("old_tool" as fn() -> Box<dyn shorter::Tool>: "struct `Options`, which method `Tool::spawn` \
        uses, differs: the host lacks it, the plugin has `height: u32`");
    refused!("old_tool" as fn() -> Box<dyn plain::Tool>: "struct `Options`, which method `Tool::spawn` \
        uses, differs: the host has `struct Options: plain, size 8, align 4`, the plugin has `struct Options`");
    refused!("old_tool" as fn() -> Box<dyn threaded::Tool>: "interface `Tool`, which function `old_tool` \
        uses, differs: the host has `interface Tool: Send`, the plugin has `interface Tool`");
    refused!("old_tool" as fn() -> Box<dyn old::Tool + Send>: "function `old_tool` differs: the host has \
        `fn old_tool() -> Box<dyn Tool + Send>`, the plugin has `fn old_tool() -> Box<dyn Tool>`");
    refused!("edition" as fn(u8) -> String: "function `edition` differs: the host has \
        `fn edition(u8) -> String`, the plugin has `fn edition() -> &'static str`");
}

/// Two types with one name and one text must not be taken for each other.
#[test]
fn types_with_one_name_are_described_apart() {
    macro_rules! twins {
        ($($module:ident: $ty:ty),*) => {$(
            mod $module {
                type Field = $ty;
                #[derive(vtabula::Stable)]
                pub struct Twin(Field);
            }
        )*};
    }
    twins!(a: u8, b: String);
    use vtabula::__private::plugin::{Stable, fingerprint};
    assert_ne!(fingerprint(a::Twin::TYPE), fingerprint(b::Twin::TYPE));
    use plugin_api::values::Ring;
    assert_ne!(fingerprint(Ring::<u8, 1>::TYPE), fingerprint(Ring::<u8, 2>::TYPE));
}
