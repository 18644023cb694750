//! Fills a matrix from OpenCV's threads, and prints its sum.

use cv::{CV_32SC1, FunctionFnRange, InputArray, Mat, Range};
use vtabula::cpp::Own;

include!(concat!(env!("OUT_DIR"), "/cv.rs"));

const SIDE: i32 = 300;

fn main() {
    // SAFETY: the size and the type are valid.
    let matrix = Own::new(unsafe { Mat::new_int_int_int(SIDE, SIDE, CV_32SC1) });
    let fill = |rows: &Range| {
        for row in rows.start..rows.end {
            for column in 0..SIDE {
                // SAFETY: the element is in the matrix, and no other thread has this row.
                unsafe { *matrix.at_int_int_int(row, column) = row * column % 7 };
            }
        }
    };
    // SAFETY: the loop has ended when the call returns.
    FunctionFnRange::from_fn_scoped(fill, |body| unsafe {
        cv::parallel_for_range_function_default(&Range { start: 0, end: SIDE }, body);
    });
    // SAFETY: the matrix outlives the array that refers to it, and a scalar has four elements.
    let sum = unsafe { *cv::sum(&Own::new(InputArray::new_mat(&matrix))).op_index(0) };
    println!("{sum}");
}
