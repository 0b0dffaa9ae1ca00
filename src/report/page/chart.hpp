#pragma once

#include "report/page/markup.hpp"

#include <vector>

namespace breakeven::report {

struct Point {
  double x = 0;
  double y = 0;
  double spread = 0;  ///< A fraction of `y`.
};

struct Series {
  std::string name;
  std::string style;  ///< Classes of the style sheet.
  std::vector<Point> points;
};

struct Chart {
  std::string title;
  std::string note;
  std::string x_label;
  std::string y_unit;
  /// If not, it runs from zero. The other axis is always logarithmic.
  bool has_logarithmic_y = true;
  std::vector<Series> series{};
};

/// A figure with a legend. Points that are not positive and finite are left out, and with no others
/// it is empty.
Markup draw(Chart chart);

}  // namespace breakeven::report
