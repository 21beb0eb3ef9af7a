#include <gtest/gtest.h>

#include <random>

#include "builder/job.h"
#include "builder/log.h"
#include "doctor/binary.h"

namespace gpubuild {
namespace {

TEST(Jobs, NeverPassTheCoresOrOverfillMemory) {
  std::mt19937_64 random(6);
  for (int round = 0; round < 1000; ++round) {
    const int cores = 1 + static_cast<int>(random() % 64);
    const std::uint64_t memory = random() % (std::uint64_t{256} << 30);
    const int jobs = parallel_jobs(cores, memory, true);
    EXPECT_TRUE(jobs >= 1 && jobs <= cores);
    EXPECT_TRUE(jobs == 1 || jobs * 2'900'000'000ULL <= memory) << memory;
    EXPECT_GE(parallel_jobs(cores, memory, true, true), jobs);
  }
}

TEST(Progress, NamesTheFile) {
  EXPECT_EQ(progress_of("[3/9] /x/nvcc -MF a.d -I/y -c -c /src/nms.cu -o nms.o"), "[3/9] nms.cu");
  EXPECT_EQ(progress_of("[ 50%] Linking CUDA executable k"), "[ 50%] Linking CUDA executable k");
  EXPECT_EQ(progress_of("[warning] something"), "");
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
