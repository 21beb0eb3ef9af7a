#include "smoke/health.h"

#include <fmt/format.h>

#include <array>

#include "base/lists.h"
#include "base/parallel.h"
#include "detect/gpus.h"
#include "smoke/runner.h"

namespace gpubuild::smoke {
namespace {

struct Throttle {
  unsigned long long bits;
  std::string_view reason;
};

constexpr auto throttles = std::to_array<Throttle>({
    {0x02, "its clocks were set low"},
    {0x04, "it is throttled at its power limit"},
    {0x08, "it is throttled by its hardware"},
    {0x10, "it is held to the clocks of another card"},
    {0x60, "it is throttled by heat"},
    {0x80, "it is throttled by the power supply's brake"},
});

CardState ask_driver(int index) {
  constexpr int multiprocessor_clock = 1;
  constexpr int die_sensor = 0;
  constexpr int uncorrected = 1;
  constexpr int since_driver_load = 0;
  CardState state;
  const std::optional<Nvml> nvml = Nvml::open();
  Nvml::Device device = nullptr;
  if (!nvml || nvml->call("nvmlInit_v2") != Nvml::success ||
      nvml->call("nvmlDeviceGetHandleByIndex_v2", static_cast<unsigned>(index), &device) != Nvml::success) {
    return state;
  }
  nvml->call("nvmlDeviceGetCurrentClocksThrottleReasons", device, &state.throttle_reasons);
  nvml->call("nvmlDeviceGetClockInfo", device, multiprocessor_clock, &state.clock);
  // With no room for the list, these give its length. Each driver has at least one of them.
  for (const char* name :
       {"nvmlDeviceGetComputeRunningProcesses_v3", "nvmlDeviceGetComputeRunningProcesses"}) {
    if (state.processes == 0) {
      nvml->call(name, device, &state.processes, static_cast<void*>(nullptr));
    }
  }
  nvml->call("nvmlDeviceGetCurrPcieLinkWidth", device, &state.link_width);
  nvml->call("nvmlDeviceGetMaxPcieLinkWidth", device, &state.full_link_width);
  nvml->call("nvmlDeviceGetMaxClockInfo", device, multiprocessor_clock, &state.top_clock);
  nvml->call("nvmlDeviceGetTemperature", device, die_sensor, &state.temperature);
  nvml->call("nvmlDeviceGetTotalEccErrors", device, uncorrected, since_driver_load,
             &state.uncorrected_errors);
  return state;
}

Strings reasons_for_slowness(const CardState& state) {
  Strings reasons;
  for (const Throttle& throttle : throttles) {
    if ((state.throttle_reasons & throttle.bits) != 0) {
      reasons.emplace_back(throttle.reason);
    }
  }
  if (state.processes > 1) {
    reasons.push_back(state.processes == 2
                          ? "another process is using it"
                          : fmt::format("{} other processes are using it", state.processes - 1));
  }
  return reasons;
}

std::optional<Finding> slowness(const Gpu& gpu, const std::vector<Reading>& readings) {
  Strings evidence;
  Strings reasons;
  for (const auto& [timing, state] : readings) {
    if (!timing.slow) {
      continue;
    }
    evidence.push_back(fmt::format("{} reached {:.0f}% of the card's peak", timing.check,
                                   100 * timing.rate() / timing.peak));
    if (state.clock > 0) {
      evidence.back() +=
          fmt::format(", at {} of {} MHz and {} C", state.clock, state.top_clock, state.temperature);
    }
    std::ranges::for_each(reasons_for_slowness(state),
                          [&](const std::string& reason) { add_once(reasons, reason); });
  }
  if (evidence.empty()) {
    return std::nullopt;
  }
  return Finding{
      .id = "gpu-slow",
      .severity = Severity::Warning,
      .message = fmt::format("{} is slow: {}", label_of(gpu),
                             reasons.empty() ? "the driver gives no reason" : join(reasons, "; ")),
      .evidence = join(evidence, "\n"),
      .fix = fmt::format(
          "see `nvidia-smi -i {} -q -d PERFORMANCE,POWER,TEMPERATURE,PIDS`, and run again on the idle card",
          gpu.index)};
}

}  // namespace

CardState read_card(const Gpu& gpu) {
  return result_within<CardState>(std::chrono::seconds(1), [index = gpu.index] { return ask_driver(index); })
      .value_or(CardState());
}

Findings health_findings(const Gpu& gpu, const std::vector<Reading>& readings) {
  Findings findings;
  if (std::optional<Finding> slow = slowness(gpu, readings)) {
    findings.push_back(std::move(*slow));
  }
  // A link may narrow while the card rests, so the widest reading counts.
  CardState most;
  for (const Reading& reading : readings) {
    most.link_width = std::max(most.link_width, reading.state.link_width);
    most.full_link_width = std::max(most.full_link_width, reading.state.full_link_width);
    most.uncorrected_errors = std::max(most.uncorrected_errors, reading.state.uncorrected_errors);
  }
  if (most.link_width > 0 && most.link_width < most.full_link_width) {
    findings.push_back(
        {.id = "gpu-narrow-link",
         .severity = Severity::Warning,
         .message = label_of(gpu) + " has a narrow PCIe link, which slows copies to and from it",
         .evidence = fmt::format("it uses {} of {} lanes", most.link_width, most.full_link_width),
         .fix = "reseat the card and its riser, or move it to a slot with all of its lanes"});
  }
  if (most.uncorrected_errors > 0) {
    findings.push_back(
        {.id = "gpu-memory-errors",
         .severity = Severity::Warning,
         .message = label_of(gpu) + " has had memory errors that ECC could not correct",
         .evidence = fmt::format("{} since the driver was loaded", most.uncorrected_errors),
         .fix =
             fmt::format("see `nvidia-smi -i {} -q -d ECC,ROW_REMAPPER`, and have the card reset or replaced",
                         gpu.index)});
  }
  return findings;
}

}  // namespace gpubuild::smoke
