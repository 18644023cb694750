use std::ffi::c_char;
use std::sync::Mutex;

use vtabula::cpp::{Own, Subclass, Super};

use crate::Pair;
use crate::calls::*;

#[derive(Default)]
struct Recorder(Mutex<String>);

#[vtabula::cpp]
unsafe impl RulerImpl for Recorder {
    unsafe fn mirror(&self, point: Point) -> Point {
        Point { x: point.x + point.y, y: 0.0 }
    }

    unsafe fn scale(&self, base: Super<'_, Ruler>, large: Large, span: Span) -> Large {
        let mut scaled = unsafe { base.scale(large, span) };
        scaled.values[3] += f64::from(span.length());
        scaled
    }

    unsafe fn log(&self, format: *const c_char, arguments: VaList) {
        *self.0.lock().unwrap() = unsafe { arguments.format(format) };
    }
}

fn ruler() -> Own<Subclass<Ruler, Recorder>> {
    Ruler::subclass(unsafe { Ruler::new_default() }, Recorder::default())
}

#[test]
fn overloads_and_operators_have_readable_names() {
    let ruler = ruler();
    assert_eq!(ruler.measure_real(1.0), 10.5);
    unsafe {
        assert_eq!(ruler.measure_int(2), 20);
        let (from, to) = (Point { x: 1.0, y: 2.0 }, Point { x: 4.0, y: 9.0 });
        assert_eq!(ruler.measure_point(from, to), 10);
        assert_eq!((ruler.which(), ruler.which_mut(), ruler.type_(5, 3)), (1, 2, 2));
        assert!(ruler.op_eq(&Ruler::subclass(Ruler::new(10), Recorder::default())));
        let settings = RulerSettings::new();
        let other =
            Ruler::subclass(Ruler::new_settings(&settings, Unit::Metre), Recorder::default());
        assert!(other.to_int() == -3 && !ruler.op_eq(&other));
        assert_eq!((area_int(3), area_int_int(3, 4)), (9, 12));
        assert_eq!(depth(OtherPoint { z: 6 }), 6);
    }
}

#[test]
fn default_arguments_are_filled_in_by_cpp() {
    let ruler = ruler();
    assert_eq!(unsafe { (ruler.offset_default(1), ruler.offset(1, 2, Unit::Metre)) }, (15, -1));
}

#[test]
fn values_pass_as_in_cpp() {
    unsafe extern "C" fn negate(value: i32) -> i32 {
        -value
    }
    assert_eq!(Unit::Foot, Unit::Feet);
    assert_eq!(format!("{:?}", [Unit::Metre, Unit::Feet, Unit(7)]), "[Metre, Foot, Unit(7)]");
    let (mut half, mut rest) = (0, 0);
    unsafe {
        assert_eq!(Ruler::count(Flags::kHigh), u16::MAX);
        ruler().split(7, &mut half, &mut rest);
        assert_eq!((half, rest), (3, 1));
        assert_eq!(Ruler::apply(Some(negate), 4), -4);
        assert_eq!(Ruler::sum(Ruler::bits()), 8);
        assert_eq!(Ruler::swap(Pair(1, 2), &Pair(10, 20)), Pair(12, 21));
        assert_eq!(real_of(Either { real: 1.5 }), 1.5);
        assert_eq!(tag(9).unnamed.whole, 9);
        let mut span = Span::new(0.25, 2);
        span.grow(3);
        assert_eq!((span.length(), span.end()), (5, 5.25));
    }
}

#[test]
fn overrides_follow_the_slots_of_what_is_not_bound() {
    let ruler = ruler();
    unsafe {
        assert_eq!(ruler.run_precise(), 2.5);
        assert_eq!(ruler.run_mirror(1.0, 2.0), 3.0);
        assert_eq!(ruler.run_scale(), 12.0);
        ruler.run_log();
    }
    assert_eq!(*ruler.value().0.lock().unwrap(), "text 1 2.50 3 4 5 6");
    assert_eq!(self_test(), Ok(()));
}
