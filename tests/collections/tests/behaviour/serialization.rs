//! The feature `serde`, with typetag, beside a `Vec` of boxes.

use serde::{Deserialize, Serialize};
use serde_json::{Value, from_value, json, to_value};
use vtabula::{PolyBag, PolySlotMap, PolyVec, interface};

use crate::elements::{Counted, live};

#[typetag::serde(tag = "type")]
#[interface(boxes)]
trait Animal {
    fn describe(&self) -> String;
}

#[derive(Serialize, Deserialize)]
struct Cat {
    name: String,
    #[serde(skip, default = "Counted::new")]
    _live: Counted,
}

#[derive(Serialize, Deserialize)]
struct Ant;

#[typetag::serde]
impl Animal for Cat {
    fn describe(&self) -> String {
        self.name.clone()
    }
}

#[typetag::serde]
impl Animal for Ant {
    fn describe(&self) -> String {
        "an ant".into()
    }
}

fn animals() -> Vec<Box<dyn Animal>> {
    let cat = |name: &str| Box::new(Cat { name: name.into(), _live: Counted::new() });
    vec![cat("Tom"), Box::new(Ant), cat("Kit"), Box::new(Ant), cat("Max")]
}

#[test]
fn a_vec_and_a_bag_are_stored_as_boxes_are() {
    let stored = to_value(animals()).unwrap();
    assert_eq!(to_value(PolyVec::from_boxes(animals())).unwrap(), stored);
    let vec: PolyVec<dyn Animal> = from_value(stored.clone()).unwrap();
    assert!(vec.batch().describe().into_iter().eq(animals().iter().map(|each| each.describe())));

    let bag: PolyBag<dyn Animal> = from_value(stored).unwrap();
    assert_eq!((bag.run::<Cat>().len(), bag.run::<Ant>().len()), (3, 2));
    let boxes: Vec<Box<dyn Animal>> = from_value(to_value(&bag).unwrap()).unwrap();
    assert!(bag.batch().describe().into_iter().eq(boxes.iter().map(|each| each.describe())));
}

#[test]
fn a_bad_element_gives_the_error_that_boxes_give() {
    let stored = json!([{"type": "Cat", "name": "Tom"}, {"type": "Dog"}]);
    let expected = from_value::<Vec<Box<dyn Animal>>>(stored.clone()).err().unwrap();
    let error = from_value::<PolyVec<dyn Animal>>(stored).err().unwrap();
    assert_eq!((error.to_string(), live()), (expected.to_string(), 0));
}

type Map = PolySlotMap<dyn Animal>;

fn map_with_a_stale_key() -> (Map, Vec<slotmap::DefaultKey>) {
    let mut map = Map::new();
    let keys = Vec::from_iter(animals().into_iter().map(|animal| map.insert_box(animal)));
    map.remove(keys[0]);
    (map, keys)
}

#[test]
fn a_slot_map_keeps_live_keys_live_and_stale_ones_stale() {
    let (map, keys) = map_with_a_stale_key();
    let mut read: Map = from_value(to_value(&map).unwrap()).unwrap();
    assert_eq!(
        read.batch().describe().with_keys().into_vec(),
        map.batch().describe().with_keys().into_vec()
    );
    assert!(!keys.contains(&read.insert(Ant)));
    for key in keys {
        let removed = read.remove(key).map(|animal| animal.describe());
        assert_eq!(removed, map.get(key).map(|animal| animal.describe()));
    }
}

/// Copies of `value`, each with one part removed, repeated or changed.
fn damaged(value: &Value) -> Vec<Value> {
    let mut copies = vec![Value::Null];
    match value {
        Value::Number(_) => copies.extend([0, 1, 2, 3, 4, 5, 6, u32::MAX].map(Value::from)),
        Value::Null => copies.push(true.into()),
        Value::Array(items) => {
            for (at, item) in items.iter().enumerate() {
                let (before, after) = (&items[..at], &items[at + 1..]);
                let mut parts = vec![vec![], vec![item.clone(); 2]];
                parts.extend(damaged(item).into_iter().map(|item| vec![item]));
                copies.extend(parts.iter().map(|part| [before, part, after].concat().into()));
            }
        }
        Value::Object(fields) => {
            for (name, field) in fields {
                for field in damaged(field) {
                    let mut copy = value.clone();
                    copy[name] = field;
                    copies.push(copy);
                }
            }
        }
        Value::Bool(_) | Value::String(_) => {}
    }
    copies
}

#[test]
fn a_damaged_slot_map_is_refused_or_whole() {
    let stored = to_value(map_with_a_stale_key().0).unwrap();
    let mut refused = 0;
    for copy in damaged(&stored) {
        let Ok(mut map) = from_value::<Map>(copy.clone()) else {
            refused += 1;
            continue;
        };
        assert_eq!(map.len(), 4, "{copy}");
        let added = map.insert(Ant);
        for (key, description) in map.batch().describe().with_keys().into_vec() {
            assert_eq!(map.remove(key).unwrap().describe(), description, "{copy}");
        }
        assert!(map.is_empty() && !map.contains_key(added), "{copy}");
    }
    assert!(refused > 50);
    assert_eq!(live(), 0);
}
