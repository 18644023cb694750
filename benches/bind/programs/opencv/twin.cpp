// Fills a matrix from OpenCV's threads, and prints its sum.
#include <opencv2/core.hpp>

#include <iostream>

int main() {
  const int side = 300;
  cv::Mat matrix(side, side, CV_32SC1);
  cv::parallel_for_(cv::Range(0, side), [&](const cv::Range& rows) {
    for (int row = rows.start; row < rows.end; ++row)
      for (int column = 0; column < side; ++column) matrix.at<int>(row, column) = row * column % 7;
  });
  std::cout << cv::sum(matrix)[0] << '\n';
}
