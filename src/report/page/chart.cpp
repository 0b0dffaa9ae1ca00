#include "report/page/chart.hpp"

#include "basics/units.hpp"

#include <algorithm>
#include <cmath>

namespace breakeven::report {
namespace {

// The picture's size and the plot's edges within it.
constexpr double picture_width = 400;
constexpr double picture_height = 250;
constexpr double plot_left = 52;
constexpr double plot_right = 384;
constexpr double plot_top = 24;
constexpr double plot_bottom = 208;

/// Runs from the first tick to the last.
struct Axis {
  std::vector<double> ticks;
  bool is_logarithmic = false;

  [[nodiscard]] double share(double value) const {
    return is_logarithmic ? std::log(value / ticks.front()) / std::log(ticks.back() / ticks.front())
                          : value / ticks.back();
  }
};

Axis logarithmic_axis(double least, double most, double base) {
  constexpr double most_steps = 8;
  constexpr double rounding = 1e-9;
  const auto first = static_cast<int>(std::floor(std::log(least) / std::log(base) + rounding));
  const int last =
      std::max(static_cast<int>(std::ceil(std::log(most) / std::log(base) - rounding)), first + 1);
  const auto step = static_cast<int>(std::ceil((last - first) / most_steps));
  Axis axis{{}, true};
  for (int power = first; power < last + step; power += step) {
    axis.ticks.push_back(std::pow(base, power));
  }
  return axis;
}

/// Steps of 1, 2 or 5 times a power of ten.
Axis linear_axis(double most) {
  constexpr double most_steps = 6;
  const double unit = std::pow(10, std::floor(std::log10(most / most_steps)));
  const double least_step = most / most_steps / unit;
  const double step = unit * (least_step > 5 ? 10 : least_step > 2 ? 5 : 2);
  Axis axis{{0}, false};
  while (axis.ticks.back() < most) {
    axis.ticks.push_back(static_cast<double>(axis.ticks.size()) * step);
  }
  return axis;
}

class Plot {
 public:
  Plot(const Chart& chart, const std::vector<Point>& all) : chart_(chart) {
    const auto [left, right] = std::ranges::minmax(all, {}, &Point::x);
    const auto [low, high] = std::ranges::minmax(all, {}, &Point::y);
    x_ = logarithmic_axis(left.x, right.x, 2);
    y_ = chart.has_logarithmic_y ? logarithmic_axis(low.y, high.y, 10) : linear_axis(high.y);
  }

  [[nodiscard]] Markup picture() const {
    Markup svg;
    svg.add(R"(<svg viewBox="0 0 {} {}" role="img" aria-label="{}: {} against {}">)", picture_width,
            picture_height, chart_.title, chart_.y_unit, chart_.x_label);
    add_axes(svg);
    for (const Series& series : chart_.series) {
      add_series(svg, series);
    }
    return svg.add("</svg>");
  }

 private:
  [[nodiscard]] double across(double x) const {
    return std::lerp(plot_left, plot_right, x_.share(x));
  }
  [[nodiscard]] double down(double y) const {
    return std::lerp(plot_bottom, plot_top, y_.share(y));
  }

  void add_axes(Markup& svg) const {
    for (const double tick : y_.ticks) {
      svg.add(R"(<path class="rule" d="M{} {:.1f}H{}"/>)", plot_left, down(tick), plot_right);
      svg.add(R"(<text x="{}" y="{:.1f}" text-anchor="end">{:g}</text>)", plot_left - 6,
              down(tick) + 4, tick);
    }
    for (const double tick : x_.ticks) {
      svg.add(R"(<path class="rule" d="M{:.1f} {}v5"/>)", across(tick), plot_bottom);
      svg.add(R"(<text x="{:.1f}" y="{}" text-anchor="middle">{}</text>)", across(tick),
              plot_bottom + 18, short_count(tick));
    }
    svg.add(R"(<text x="0" y="11">{}</text>)", chart_.y_unit);
    svg.add(R"(<text x="{}" y="{}" text-anchor="middle">{}</text>)", (plot_left + plot_right) / 2,
            picture_height - 5, chart_.x_label);
  }

  void add_series(Markup& svg, const Series& series) const {
    svg.add(R"(<g class="{}"><polyline points=")", series.style);
    for (const Point& point : series.points) {
      svg.add("{:.1f},{:.1f} ", across(point.x), down(point.y));
    }
    svg.add(R"("/>)");
    for (const Point& point : series.points) {
      svg.add(R"(<circle cx="{:.1f}" cy="{:.1f}" r="3">)", across(point.x), down(point.y));
      svg.add("<title>{}, {} = {:.0f}: {} {} ± {:.0f}%</title></circle>", series.name,
              chart_.x_label, point.x, rounded(point.y), chart_.y_unit, 100 * point.spread);
    }
    svg.add("</g>");
  }

  const Chart& chart_;
  Axis x_;
  Axis y_;
};

}  // namespace

Markup draw(Chart chart) {
  const auto is_drawable = [](double value) { return value > 1e-30 && value < 1e30; };
  std::vector<Point> all;
  for (Series& series : chart.series) {
    std::erase_if(series.points,
                  [&](Point point) { return !is_drawable(point.x) || !is_drawable(point.y); });
    all.insert(all.end(), series.points.begin(), series.points.end());
  }
  std::erase_if(chart.series, [](const Series& series) { return series.points.empty(); });
  Markup figure;
  if (all.empty()) {
    return figure;
  }
  figure.add(R"(<figure><figcaption>{} <small>{}</small></figcaption>{}<ul class="legend">)",
             chart.title, chart.note, Plot(chart, all).picture());
  for (const Series& series : chart.series) {
    figure.add(R"(<li><i class="line {}"></i>{}</li>)", series.style, series.name);
  }
  return figure.add("</ul></figure>\n");
}

}  // namespace breakeven::report
