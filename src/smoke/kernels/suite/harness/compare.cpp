// Holding the GPU's results against the references.
#include <algorithm>
#include <vector>

#include "state.h"

namespace smoke {
namespace {

const size_t complete_comparison_limit = size_t(1) << 22;
const size_t stretches = 32;
const size_t stretch_length = 64;

// Asks whether the error is small, not whether it is large, so that NaN on either side fails.
bool is_close(double value, double wanted, Tolerance tolerance) {
  return isfinite(wanted) && fabs(value - wanted) <= tolerance.absolute + tolerance.relative * fabs(wanted);
}

void compare_stretch(const Memory& output, size_t first, size_t count, Callback<double, const void*> read,
                     Tolerance tolerance, Formula reference) {
  const size_t item_size = output.bytes() / output.size();
  std::vector<unsigned char> items(count * item_size);
  output.download(items.data(), first, count);
  for (size_t i = 0; i < count; ++i) {
    const unsigned char* item = &items[i * item_size];
    const double value = read(item);
    const double wanted = reference(first + i);
    if (is_close(value, wanted, tolerance)) {
      continue;
    }
    if (static_cast<size_t>(std::count(item, item + item_size, poison)) == item_size) {
      fail("element %zu was never written", first + i);
    }
    if (isnan(value)) {
      fail("element %zu is NaN, not %.7g", first + i, wanted);
    }
    // Few digits where they suffice, so that the order of atomic additions does not change the message.
    const int digits = is_close(value, wanted, Tolerance{1e-2, 0}) ? (item_size > 4 ? 17 : 9) : 4;
    fail("element %zu is %.*g, not %.*g", first + i, digits, value, digits, wanted);
  }
}

}  // namespace

void compare(const Memory& output, Callback<double, const void*> read, Tolerance tolerance, Formula reference,
             size_t cost) {
  const size_t count = output.size();
  expect_that(count > 0, "the output is empty");
  if (count * cost <= complete_comparison_limit || count <= stretches * stretch_length) {
    compare_stretch(output, 0, count, read, tolerance, reference);
    return;
  }
  for (size_t i = 0; i < stretches; ++i) {
    const double place = i < 2 ? static_cast<double>(i) : random_fraction();
    const size_t first = static_cast<size_t>(place * static_cast<double>(count - stretch_length));
    compare_stretch(output, first, stretch_length, read, tolerance, reference);
  }
}

void expect_sum(const Floats& output, size_t count, Formula term, double scale) {
  double sum = 0;
  double magnitude = 0;
  for (size_t i = 0; i < std::min(count, period); ++i) {
    const size_t repeats = count / period + (i < count % period ? 1 : 0);
    const double repeated = term(i) * static_cast<double>(repeats);
    sum += repeated;
    magnitude += fabs(repeated);
  }
  const Tolerance tolerance = {0, rounding.relative * (magnitude + 1) * fabs(scale)};
  expect(output, tolerance, [&](size_t) { return sum * scale; });
}

void expect_distribution(const Floats& drawn, double mean, double deviation) {
  std::vector<float> values(std::min(drawn.size(), period));
  drawn.download(values.data(), 0, values.size());
  const double count = static_cast<double>(values.size());
  double seen_mean = 0;
  double variance = 0;
  for (const double value : values) {
    seen_mean += value / count;
    variance += (value - mean) * (value - mean) / count;
  }
  const Tolerance chance = {0, 5 * deviation / sqrt(count)};
  expect_that(is_close(seen_mean, mean, chance) && is_close(sqrt(variance), deviation, chance),
              "the mean is %.4g and the deviation %.4g, not %.4g and %.4g", seen_mean, sqrt(variance), mean,
              deviation);
}

}  // namespace smoke
