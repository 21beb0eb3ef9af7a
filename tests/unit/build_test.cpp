#include <gtest/gtest.h>

#include <random>

#include "build/binary.h"
#include "build/build_log.h"
#include "build/job.h"
#include "build/products.h"

namespace gpubuild {
namespace {

TEST(Jobs, FitCoresAndMemory) {
  constexpr std::uint64_t gib = 1 << 30;
  EXPECT_EQ(parallel_jobs(16, 128 * gib, true), 16);
  EXPECT_EQ(parallel_jobs(16, 8 * gib, true), 2);
  EXPECT_EQ(parallel_jobs(16, 8 * gib, false), 8);
  EXPECT_EQ(parallel_jobs(16, 0, true), 1);
  EXPECT_EQ(parallel_fast_jobs(16, 8 * gib, true), 5);
  EXPECT_EQ(parallel_fast_jobs(16, 8 * gib, false), 8);
}

TEST(Progress, NamesTheFile) {
  EXPECT_EQ(progress_of("[3/9] /x/nvcc -MF a.d -I/y -c -c /src/nms.cu -o nms.o"), "[3/9] nms.cu");
  EXPECT_EQ(progress_of("[ 50%] Linking CUDA executable k"), "[ 50%] Linking CUDA executable k");
  EXPECT_EQ(progress_of("[warning] something"), "");
}

TEST(Products, AreWhatChangedOrElseEverything) {
  const BinaryStamps before{{"old.so", "1"}, {"same.so", "1"}};
  EXPECT_EQ(products_between(before, {{"new.so", "1"}, {"old.so", "2"}, {"same.so", "1"}}, ""),
            (Strings{"new.so", "old.so"}));
  EXPECT_EQ(products_between(before, before, ""), (Strings{"old.so", "same.so"}));
}

TEST(Binary, ReadsTheRuntimesMajorVersion) {
  EXPECT_EQ(read_binary("libcudart.so.11.0 cudart64_12.dll cudart64_102.dll cudart64_92.dll libcudart.so")
                .runtime_majors,
            (std::vector{11, 12, 10, 9}));
}

TEST(Binary, StaysWithinAnyDamagedFatBinary) {
  std::string whole("\x50\xed\x55\xba\x01\x00\x10\x00\x40", 9);
  whole.resize(16 + 64);
  whole[16] = 2;
  whole[16 + 4] = 64;
  whole[16 + 28] = 86;
  EXPECT_EQ(describe(read_binary(whole).archs()), "8.6");
  std::mt19937 random(4);
  for (int round = 0; round < 2000; ++round) {
    std::string damaged = whole.substr(0, 9 + (random() % 72));
    damaged[random() % damaged.size()] = static_cast<char>(random());
    EXPECT_LE(read_binary(damaged).archs().size(), 2U);
  }
}

}  // namespace
}  // namespace gpubuild
