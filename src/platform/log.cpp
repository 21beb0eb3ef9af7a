#include "platform/log.h"

#include <spdlog/details/log_msg.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/base_sink.h>

#include <mutex>

#include "platform/console.h"

namespace gpubuild::log {
namespace {

std::function<std::string(std::string_view)> message_filter;

class ConsoleSink : public spdlog::sinks::base_sink<std::mutex> {
 protected:
  void sink_it_(const spdlog::details::log_msg& message) override {
    const std::string text = printable({message.payload.data(), message.payload.size()}) + "\n";
    print(Stream::Err, message_filter ? message_filter(text) : text);
  }
  void flush_() override {}
};

spdlog::logger& logger() {
  static spdlog::logger instance("gpubuild", std::make_shared<ConsoleSink>());
  return instance;
}

void write(spdlog::level::level_enum level, std::string_view message) {
  logger().log(level, spdlog::string_view_t(message.data(), message.size()));
}

}  // namespace

void set_level(Level level) {
  logger().set_level(spdlog::level::info);
  if (level != Level::Normal) {
    logger().set_level(level == Level::Quiet ? spdlog::level::err : spdlog::level::debug);
  }
}

void set_filter(std::function<std::string(std::string_view)> filter) {
  message_filter = std::move(filter);
}

void detail(std::string_view message) {
  write(spdlog::level::debug, message);
}
void progress(std::string_view message) {
  write(spdlog::level::info, message);
}
void error(std::string_view message) {
  write(spdlog::level::err, message);
}

}  // namespace gpubuild::log
