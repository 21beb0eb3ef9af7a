// What a check is written with. Every group includes this, so it keeps to C++11 and to C's headers, which
// nvcc parses in a fraction of the time.
#pragma once

#include <cuda_runtime.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>

// Defines a check. gpubuild reads the names from the source, so the macro must start its line.
#define CHECK(name)                                                                             \
  static void check_##name();                                                                   \
  static const smoke::Registration registration_##name(SMOKE_GROUP_NAME(SMOKE_GROUP) "." #name, \
                                                       check_##name);                           \
  static void check_##name()
#define SMOKE_GROUP_NAME(group) SMOKE_QUOTED(group)
#define SMOKE_QUOTED(word) #word

#define CUDA(call) smoke::must_succeed(call, #call)
#define LIBRARY(call) smoke::library_must_succeed(call, #call)

namespace smoke {

struct Registration {
  Registration(const char* name, void (*body)()) noexcept;

  const char* name;
  void (*body)();
  const Registration* next;
};

// A reference to a lambda, which must outlive it.
template <typename Result, typename... Arguments>
class Callback {
 public:
  template <typename Lambda>
  Callback(const Lambda& lambda) : lambda_(&lambda), call_(&call<Lambda>) {}
  Result operator()(Arguments... arguments) const { return call_(lambda_, arguments...); }

 private:
  template <typename Lambda>
  static Result call(const void* lambda, Arguments... arguments) {
    return (*static_cast<const Lambda*>(lambda))(arguments...);
  }

  const void* lambda_;
  Result (*call_)(const void*, Arguments...);
};
using Formula = Callback<double, size_t>;  // an element's value, from its index

// Ending a check. The texts are printf formats.

[[noreturn]] void fail(const char* reason, ...);
[[noreturn]] void skip(const char* reason, ...);
void must_succeed(cudaError_t error, const char* call);
void library_must_succeed(int status, const char* call);
// Skips the check unless the kernel was compiled for this architecture or a later one.
void require_architecture(const void* kernel, int sm);

// Cases.

bool benchmarking();
// Names the case that follows, in a failure or a timing.
void begin_case(const char* name, ...);
// Calls the body with small and odd element counts, and in a benchmark with counts up to 2^28.
void for_each_size(Callback<void, size_t> body);
// Likewise for a matrix's rows and columns.
void for_each_shape(Callback<void, size_t, size_t> body);
int device_attribute(cudaDeviceAttr attribute);
// The most bytes that one more buffer may take.
size_t spare_memory();

// Data.

double random_fraction();  // in [0, 1), from a sequence that the check's name seeds

struct Uniform {
  double low, high;
  double operator()(size_t) const { return low + (high - low) * random_fraction(); }
};
struct Integers {
  int low, high;  // both included
  double operator()(size_t) const { return low + floor((high - low + 1.0) * random_fraction()); }
};

// Inputs repeat after this many elements, so that gigabytes are quick to make and to check. It is prime: an
// index that wraps at a power of two lands on other values.
const size_t period = 131071;

class Memory {
 public:
  Memory(size_t count, size_t item_size);  // poisoned
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  ~Memory();

  size_t size() const { return count_; }
  size_t bytes() const { return count_ * item_size_; }
  void download(void* to, size_t first, size_t count) const;

 protected:
  void upload_pattern();

  size_t count_;
  size_t item_size_;
  void* device_;
  void* pattern_;  // on the host: the first `period` elements, as they were at the start
};

// An array on the GPU.
template <typename T>
class Buffer : public Memory {
 public:
  // An output: poisoned, so that an element that is never written fails.
  explicit Buffer(size_t count) : Memory(count, sizeof(T)) {}
  // An input.
  Buffer(size_t count, Formula value) : Memory(count, sizeof(T)) {
    for (size_t i = 0; i < count && i < period; ++i) {
      static_cast<T*>(pattern_)[i] = static_cast<T>(value(i));
    }
    upload_pattern();
  }

  T* data() const { return static_cast<T*>(device_); }
  // What an input held at the start, whatever kernels have done since.
  double operator[](size_t index) const {
    return static_cast<double>(static_cast<T*>(pattern_)[index % period]);
  }
};
using Floats = Buffer<float>;
using Flag = unsigned char;  // a bool that can hold poison

// Zeroed values on the host. It also serves as a Formula.
template <typename T>
class HostArray {
 public:
  explicit HostArray(size_t count) : data_(new T[count]()) {}
  HostArray(const HostArray&) = delete;
  HostArray& operator=(const HostArray&) = delete;
  ~HostArray() { delete[] data_; }

  T* data() const { return data_; }
  T& operator[](size_t index) { return data_[index]; }
  double operator()(size_t index) const { return data_[index]; }

 private:
  T* data_;
};

// Comparing.

struct Tolerance {
  double relative, absolute;
};
const Tolerance exactly = {0, 0};
const Tolerance rounding = {2e-6, 2e-6};  // a few float32 operations on values near 1

void compare(const Memory& output, Callback<double, const void*> read, Tolerance tolerance, Formula reference,
             size_t cost);

// Waits for the GPU and fails unless each element is within the tolerance of the reference. NaN and poison
// never are. `cost` is the number of terms in one reference value: past 2^22 in all, the two ends and 30
// random stretches are compared.
template <typename T>
void expect(const Buffer<T>& output, Tolerance tolerance, Formula reference, size_t cost = 1) {
  compare(
      output, [](const void* item) { return static_cast<double>(*static_cast<const T*>(item)); }, tolerance,
      reference, cost);
}
// For the first element, against scale * (term(0) + ... + term(count - 1)). Terms must repeat with `period`.
void expect_sum(const Floats& output, size_t count, Formula term, double scale = 1);
// The mean and standard deviation of up to `period` values, within what chance allows.
void expect_distribution(const Floats& drawn, double mean, double deviation);
void expect_that(bool holds, const char* otherwise, ...);

// Timing. Call these after comparing, since they run the kernels many times.

struct Work {
  double bytes, flops;
};
inline Work moving(size_t bytes) { return Work{static_cast<double>(bytes), 0}; }
inline Work computing(double flops) { return Work{0, flops}; }

// Does nothing outside a benchmark.
void measure(Work work, Callback<void> run);
// Measures in every run, against the card's peak rate. Below `healthy_share` of it the card is called slow.
void gauge(Work work, double peak, double healthy_share, Callback<void> run);

// Launching.

inline unsigned blocks_for(size_t items, size_t per_block) {
  return static_cast<unsigned>(items > per_block ? (items + per_block - 1) / per_block : 1);
}

// Room for partial results. The counter is zero between kernels.
struct Scratch {
  unsigned* counter;
  void* partials;
};
const size_t scratch_bytes = size_t(8) << 20;
Scratch scratch();

}  // namespace smoke
