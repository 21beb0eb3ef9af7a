// Caffe2's convolution helpers, with padding, stride and dilation, in both of its memory orders.
#include "harness/map.cuh"

using namespace smoke;

namespace {

const Uniform values = {-1, 1};

// One direction of a convolution.
struct Axis {
  int size, kernel, dilation, before, after, stride;

  __host__ __device__ int patches() const {
    return (before + size + after - dilation * (kernel - 1) - 1) / stride + 1;
  }
  __host__ __device__ int pixel(int patch, int tap) const { return patch * stride - before + tap * dilation; }
  // The patch whose tap lies on the pixel, or -1.
  __device__ int patch(int pixel, int tap) const {
    const int offset = pixel + before - tap * dilation;
    return offset >= 0 && offset % stride == 0 && offset / stride < patches() ? offset / stride : -1;
  }
};

struct Geometry {
  bool channels_last;
  int channels;
  Axis down, across;

  size_t image_size() const { return size_t(channels) * down.size * across.size; }
  size_t columns_size() const {
    return size_t(channels) * down.kernel * across.kernel * down.patches() * across.patches();
  }

  __host__ __device__ int image_index(int channel, int y, int x) const {
    return channels_last ? (y * across.size + x) * channels + channel
                         : (channel * down.size + y) * across.size + x;
  }
  __host__ __device__ int columns_index(int channel, int tap, int patch) const {
    const int taps = down.kernel * across.kernel;
    return channels_last ? (patch * taps + tap) * channels + channel
                         : (channel * taps + tap) * down.patches() * across.patches() + patch;
  }
};

struct Im2col {
  Geometry g;
  const float* image;

  __device__ float operator()(size_t wide_index) const {
    const int index = static_cast<int>(wide_index);
    const int taps = g.down.kernel * g.across.kernel, patches = g.down.patches() * g.across.patches();
    const int channel = g.channels_last ? index % g.channels : index / patches / taps;
    const int tap = index / (g.channels_last ? g.channels : patches) % taps;
    const int patch = g.channels_last ? index / g.channels / taps : index % patches;
    const int y = g.down.pixel(patch / g.across.patches(), tap / g.across.kernel);
    const int x = g.across.pixel(patch % g.across.patches(), tap % g.across.kernel);
    return y >= 0 && y < g.down.size && x >= 0 && x < g.across.size ? image[g.image_index(channel, y, x)] : 0;
  }
};

// Each pixel gathers from the patches that hold it, so no atomics are needed.
struct Col2im {
  Geometry g;
  const float* columns;

  __device__ float operator()(size_t wide_index) const {
    const int index = static_cast<int>(wide_index), pixels = g.down.size * g.across.size;
    const int channel = g.channels_last ? index % g.channels : index / pixels;
    const int pixel = g.channels_last ? index / g.channels : index % pixels;
    float sum = 0;
#pragma unroll 1
    for (int tap = 0; tap < g.down.kernel * g.across.kernel; ++tap) {
      const int y = g.down.patch(pixel / g.across.size, tap / g.across.kernel);
      const int x = g.across.patch(pixel % g.across.size, tap % g.across.kernel);
      sum += y >= 0 && x >= 0 ? columns[g.columns_index(channel, tap, y * g.across.patches() + x)] : 0;
    }
    return sum;
  }
};

// The reference: visits every column entry that lies on the image, with the index of its pixel.
void for_each_entry(const Geometry& g, Callback<void, size_t, size_t> visit) {
  for (int channel = 0; channel < g.channels; ++channel) {
    for (int tap = 0; tap < g.down.kernel * g.across.kernel; ++tap) {
      for (int patch = 0; patch < g.down.patches() * g.across.patches(); ++patch) {
        const int y = g.down.pixel(patch / g.across.patches(), tap / g.across.kernel);
        const int x = g.across.pixel(patch % g.across.patches(), tap % g.across.kernel);
        if (y >= 0 && y < g.down.size && x >= 0 && x < g.across.size) {
          visit(g.columns_index(channel, tap, patch), g.image_index(channel, y, x));
        }
      }
    }
  }
}

void for_each_geometry(bool channels_last, Callback<void, const Geometry&> body) {
  const Geometry geometries[] = {
      {channels_last, 5, {17, 3, 2, 1, 2, 2}, {23, 4, 1, 3, 0, 3}},
      {channels_last, benchmarking() ? 64 : 1, {57, 3, 1, 1, 1, 1}, {41, 3, 1, 1, 1, 1}}};
  for (const Geometry& g : geometries) {
    begin_case("%dx%dx%d by %dx%d", g.channels, g.down.size, g.across.size, g.down.kernel, g.across.kernel);
    body(g);
  }
}

void check_im2col(bool channels_last) {
  for_each_geometry(channels_last, [](const Geometry& g) {
    const Floats image(g.image_size(), values), columns(g.columns_size());
    HostArray<double> wanted(columns.size());
    for_each_entry(g, [&](size_t entry, size_t pixel) { wanted[entry] = image[pixel]; });
    verify_map(Im2col{g, image.data()}, columns, exactly, wanted, image.bytes(), Index());
  });
}

void check_col2im(bool channels_last) {
  for_each_geometry(channels_last, [](const Geometry& g) {
    const Floats columns(g.columns_size(), values), image(g.image_size());
    HostArray<double> wanted(image.size());
    for_each_entry(g, [&](size_t entry, size_t pixel) { wanted[pixel] += columns[entry]; });
    verify_map(Col2im{g, columns.data()}, image, rounding, wanted, columns.bytes(), Index());
  });
}

struct AddBias {
  __device__ float operator()(float pixel, float bias) const { return pixel + bias; }
  double reference(double pixel, double bias) const { return pixel + bias; }
};

}  // namespace

CHECK(im2col_nchw) { check_im2col(false); }
CHECK(im2col_nhwc) { check_im2col(true); }
CHECK(col2im_nchw) { check_col2im(false); }
CHECK(col2im_nhwc) { check_col2im(true); }
CHECK(bias_chw) { check_to_column(AddBias(), values, values); }
