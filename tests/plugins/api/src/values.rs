//! Every kind of value, as an argument and as a result.
#![forbid(unsafe_code)]
#![allow(clippy::ptr_arg, clippy::type_complexity, clippy::too_many_arguments)]

use std::fmt::Write;

use vtabula::{Stable, interface};

#[derive(Stable, Clone, Copy, Debug)]
#[repr(u8)]
pub enum Channel {
    Left = 3,
    Right = 200,
}

#[derive(Stable, Clone, Copy, Debug)]
#[repr(C, align(32))]
pub struct Sample {
    pub channel: Channel,
    pub levels: [f32; 2],
    pub time: u128,
}

/// Each compiler may order these fields in its own way.
#[derive(Stable, Clone, Debug, Default)]
pub struct Settings {
    pub small: u8,
    pub name: String,
    pub medium: u16,
    pub large: u64,
    pub unit: &'static str,
    secret: Secret,
}

#[derive(Stable, Clone, Debug, Default)]
struct Secret(Option<char>, ());

#[derive(Stable, Clone, Debug)]
pub enum Expression<'a> {
    Nothing,
    Name(&'a str),
    Negated(Box<Self>),
    Call { function: String, arguments: Vec<Expression<'a>> },
}

#[derive(Stable, Clone, Debug)]
pub struct Ring<T, const N: usize> {
    pub items: [T; N],
    pub start: usize,
}

#[derive(Stable, Debug)]
pub enum Never {}

#[derive(Stable, Debug)]
pub struct Marker;

pub type Numbers = (u8, i16, u32, i64, u128, i128, usize, f32, f64, bool, char);

#[interface(stable)]
pub trait Values {
    fn numbers(&self, numbers: Numbers) -> Numbers;
    fn many(&self, a: u8, b: f64, c: &str, d: i128, e: f32, f: (), g: [u8; 0], h: String)
    -> String;
    fn keep(&mut self, text: &str);
    fn kept(&self) -> Option<&str>;
    fn bytes_mut(&mut self) -> &mut [u8];
    fn label(&self, prefix: &'static str) -> &'static str;
    fn addresses(&self, text: &str, samples: &[Sample], one: &mut Sample) -> [usize; 3];
    fn swap_levels(&self, samples: &mut [Sample]) -> Vec<Sample>;
    fn split(&self, text: String) -> Vec<(String, Box<[u16]>, Box<str>)>;
    fn parse(&self, text: Option<&str>) -> Result<Option<i32>, String>;
    fn show(&self, settings: &Settings, lists: &[Vec<String>], words: &[&str]) -> String;
    fn change(&self, settings: &mut Settings, log: &mut String, lists: &mut [Vec<u8>]);
    fn evaluate(&self, expression: Expression<'_>, again: &Expression) -> String;
    fn parts(&self) -> Expression<'_>;
    fn rotate(&self, ring: Ring<String, 3>, other: Ring<f32, 2>)
    -> (Ring<String, 3>, Ring<f32, 2>);
    fn certain(&self, marker: Marker) -> Result<Marker, Never>;
    fn visit(&self, visit: &mut dyn FnMut(usize, &str, &mut Vec<u8>) -> Option<String>) -> String;
    fn on_threads(&self, work: &(dyn Fn(u32) -> u32 + Sync)) -> u32;
    fn nested(&self, outer: &dyn Fn(&dyn Fn(&[u8]) -> usize) -> usize) -> usize;
}

#[derive(Default)]
pub struct Workbench {
    kept: Option<String>,
    bytes: [u8; 4],
}

impl Values for Workbench {
    fn numbers(&self, (a, b, c, d, e, f, g, h, i, j, k): Numbers) -> Numbers {
        (!a, !b, !c, !d, !e, !f, g / 2, -h, -i, !j, k.to_uppercase().next().unwrap())
    }

    fn many(
        &self,
        a: u8,
        b: f64,
        c: &str,
        d: i128,
        e: f32,
        f: (),
        g: [u8; 0],
        h: String,
    ) -> String {
        format!("{:?}", (a, b, c, d, e, f, g, h))
    }

    fn keep(&mut self, text: &str) {
        self.kept = Some(text.to_owned());
    }

    fn kept(&self) -> Option<&str> {
        self.kept.as_deref()
    }

    fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.bytes
    }

    fn label(&self, prefix: &'static str) -> &'static str {
        &prefix[1..]
    }

    fn addresses(&self, text: &str, samples: &[Sample], one: &mut Sample) -> [usize; 3] {
        [text.as_ptr().addr(), samples.as_ptr().addr(), std::ptr::from_mut(one).addr()]
    }

    fn swap_levels(&self, samples: &mut [Sample]) -> Vec<Sample> {
        let before = samples.to_vec();
        samples.iter_mut().for_each(|sample| sample.levels.reverse());
        before
    }

    fn split(&self, text: String) -> Vec<(String, Box<[u16]>, Box<str>)> {
        let parts = |word: &str| (word.to_uppercase(), word.encode_utf16().collect(), word.into());
        text.split(' ').map(parts).collect()
    }

    fn parse(&self, text: Option<&str>) -> Result<Option<i32>, String> {
        text.map(str::parse).transpose().map_err(|_| format!("{text:?} is no number"))
    }

    fn show(&self, settings: &Settings, lists: &[Vec<String>], words: &[&str]) -> String {
        format!("{settings:?} {lists:?} {words:?}")
    }

    fn change(&self, settings: &mut Settings, log: &mut String, lists: &mut [Vec<u8>]) {
        write!(log, "; was {settings:?}").unwrap();
        (settings.secret.0, settings.unit) = (Some('ß'), "dB");
        settings.name += " changed";
        lists.reverse();
        lists[0].extend(0..40);
    }

    fn evaluate(&self, expression: Expression<'_>, again: &Expression) -> String {
        format!("{expression:?} {again:?}")
    }

    fn parts(&self) -> Expression<'_> {
        let words = self.kept.iter().flat_map(|text| text.split(' '));
        Expression::Call {
            function: "join".into(),
            arguments: words.map(Expression::Name).collect(),
        }
    }

    fn rotate(
        &self,
        mut ring: Ring<String, 3>,
        other: Ring<f32, 2>,
    ) -> (Ring<String, 3>, Ring<f32, 2>) {
        ring.items.rotate_left(other.start);
        (ring, other)
    }

    fn certain(&self, marker: Marker) -> Result<Marker, Never> {
        Ok(marker)
    }

    fn visit(&self, visit: &mut dyn FnMut(usize, &str, &mut Vec<u8>) -> Option<String>) -> String {
        let mut bytes = vec![1];
        let words = ["one", "", "three"].map(String::from);
        let answers: Vec<_> = (0..3).map(|index| visit(index, &words[index], &mut bytes)).collect();
        format!("{answers:?} {bytes:?}")
    }

    fn on_threads(&self, work: &(dyn Fn(u32) -> u32 + Sync)) -> u32 {
        std::thread::scope(|scope| {
            let threads = [1, 2, 3].map(|number| scope.spawn(move || work(number)));
            threads.map(|thread| thread.join().unwrap()).iter().sum()
        })
    }

    fn nested(&self, outer: &dyn Fn(&dyn Fn(&[u8]) -> usize) -> usize) -> usize {
        outer(&|bytes| bytes.len() + self.bytes.len())
    }
}

/// Calls every method, and says what came back.
pub fn exercise(values: &mut dyn Values) -> Vec<String> {
    let mut log = Vec::new();
    let mut note = |seen: &dyn std::fmt::Debug| log.push(format!("{seen:?}"));
    note(&values.numbers((1, -2, 3, i64::MIN, 5 << 100, -6 << 90, 7, 8.5, -0.0, true, 'é')));
    note(&values.many(1, 2.5, "three", -4, 5.5, (), [], "eight".into()));
    note(&values.kept());
    values.keep("some wörds");
    note(&values.kept());
    values.bytes_mut()[2] = 9;
    note(&values.bytes_mut());
    note(&values.label("static"));

    let sample = |channel| Sample { channel, levels: [0.25, 0.5], time: u128::MAX - 1 };
    let (mut samples, mut one) =
        ([sample(Channel::Left), sample(Channel::Right)], sample(Channel::Left));
    let text = String::from("not copied");
    let own = [text.as_ptr().addr(), samples.as_ptr().addr(), (&raw const one).addr()];
    note(&(values.addresses(&text, &samples, &mut one) == own));
    note(&(values.swap_levels(&mut samples), samples));
    note(&values.swap_levels(&mut []));
    note(&values.split("a 𝄞 ".into()));
    note(&[None, Some("12"), Some("x")].map(|text| values.parse(text)));

    let mut settings =
        Settings { small: 1, name: "gain".into(), medium: 2, large: 3, ..Settings::default() };
    note(&values.show(&settings, &[vec![], vec!["a".into(), String::new()]], &[&text, ""]));
    let (mut history, mut lists) = (String::from("start"), [vec![1], vec![], vec![2, 3]]);
    values.change(&mut settings, &mut history, &mut lists);
    note(&(settings, history, lists));

    let arguments =
        vec![Expression::Nothing, Expression::Negated(Box::new(Expression::Name(&text)))];
    let call = Expression::Call { function: "f".into(), arguments };
    note(&values.evaluate(call.clone(), &call));
    note(&values.parts());
    let ring = Ring { items: ["a", "b", "c"].map(String::from), start: 0 };
    note(&values.rotate(ring, Ring { items: [1.0, 2.0], start: 2 }));
    note(&values.certain(Marker));

    let mut calls = 0;
    note(&values.visit(&mut |index, word, bytes| {
        calls += 1;
        bytes.extend(word.bytes());
        (index != 1).then(|| word.repeat(2))
    }));
    note(&values.on_threads(&|number| number * calls));
    note(&values.nested(&|inner| inner(&[1, 2]) * 10 + inner(&[])));
    log
}
