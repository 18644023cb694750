fn main() -> Result<(), vtabula_bind::Error> {
    let body = "std::function<void(const cv::Range &)>";
    vtabula_bind::Builder::new("cv")
        .flag("-I/usr/include/opencv4")
        .header("opencv2/core.hpp")
        .class("cv::Mat")
        .class("cv::_InputArray")
        .class("cv::Scalar")
        .function("cv::Mat::at<int>(int, int)")
        .function("cv::parallel_for_")
        .function("cv::sum")
        .constant("CV_32SC1")
        .annotate("cv::Mat", |it| it.sync())
        .annotate(body, |it| it.steady())
        .build()?;
    println!("cargo::rustc-link-lib=opencv_core");
    Ok(())
}
