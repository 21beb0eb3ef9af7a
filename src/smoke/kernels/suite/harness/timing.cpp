// Timing kernels with events on the device.
#include <algorithm>

#include "state.h"

namespace smoke {
namespace {

class Event {
 public:
  Event() { CUDA(cudaEventCreate(&event_)); }
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;
  ~Event() { cudaEventDestroy(event_); }

  void record() { CUDA(cudaEventRecord(event_)); }
  double seconds_since(const Event& start) const {
    float milliseconds = 0;
    CUDA(cudaEventSynchronize(event_));
    CUDA(cudaEventElapsedTime(&milliseconds, start.event_, event_));
    return milliseconds / 1e3;
  }

 private:
  cudaEvent_t event_;
};

double seconds_per_call(int calls, Callback<void> run) {
  Event start, stop;
  run();  // keeps the GPU busy while the timed calls are queued
  start.record();
  for (int i = 0; i < calls; ++i) {
    run();
  }
  stop.record();
  return stop.seconds_since(start) / calls;
}

const int samples = 7;
const double sample_seconds = 2e-3;

// The median of several batches of calls.
double median_seconds(Callback<void> run) {
  const int calls = static_cast<int>(std::min(200.0, 1 + sample_seconds / seconds_per_call(1, run)));
  double seconds[samples];
  for (double& sample : seconds) {
    sample = seconds_per_call(calls, run);
  }
  wait_for_device();
  std::nth_element(seconds, seconds + samples / 2, seconds + samples);
  return seconds[samples / 2];
}

void report_timing(Work work, double seconds, double peak, bool slow) {
  report("timed\t%s\t%s\t%.6e\t%.6e\t%.6e\t%.6e\t%s", state.check, state.case_name, seconds, work.bytes,
         work.flops, peak, slow ? "slow" : "ok");
}

}  // namespace

void measure(Work work, Callback<void> run) {
  if (benchmarking()) {
    report_timing(work, median_seconds(run), 0, false);
  }
}

void gauge(Work work, double peak, double healthy_share, Callback<void> run) {
  const double amount = std::max(work.bytes, work.flops);
  const auto is_slow = [&](double seconds) { return amount / seconds < healthy_share * peak; };
  double seconds = median_seconds(run);
  // A card that was idle takes a moment to raise its clocks.
  double spent = 0;
  while (is_slow(seconds) && spent < 1) {
    seconds = median_seconds(run);
    spent += samples * std::max(seconds, sample_seconds);
  }
  // gpubuild asks the driver for a slow card's reasons when it reads the record, so queue 0.1 s more of work.
  const bool slow = is_slow(seconds);
  for (int calls = slow ? static_cast<int>(std::min(500.0, 0.1 / seconds)) : 0; calls > 0; --calls) {
    run();
  }
  report_timing(work, seconds, peak, slow);
}

}  // namespace smoke
