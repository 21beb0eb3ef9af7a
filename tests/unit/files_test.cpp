#include "platform/files.h"

#include <gtest/gtest.h>

#include <chrono>
#include <random>
#include <thread>

#include "base/error.h"
#include "platform/cache.h"
#include "support/scratch.h"

namespace gpubuild {
namespace {

TEST(Files, RoundTripAnyBytesUnderAnyName) {
  const Scratch scratch;
  const std::string content("a\r\n\0\xff\x1a", 6);
  EXPECT_EQ(read_file(scratch.write("é 日/$x'", content)), content);
  EXPECT_EQ(list_folder(scratch.at("é 日")).size(), 1U);
}

TEST(Files, RefuseWhatIsMissingOrTooLarge) {
  const Scratch scratch;
  const std::string path = scratch.write("f", "12345");
  EXPECT_EQ(read_file(path, 5), "12345");
  EXPECT_THROW(read_file(path, 4), Error);
  EXPECT_EQ(try_read(path, 2), "12");
  EXPECT_THROW(read_file(scratch.at("absent")), Error);
  EXPECT_THROW(read_file(scratch.path()), Error);
}

TEST(Files, AreFoundByPattern) {
  const Scratch scratch;
  scratch.write("cuda-12/lib/x", "");
  const std::string wanted = scratch.write("cuda-13/bin/nvcc", "");
  EXPECT_EQ(find_paths(scratch.path(), "cuda-*/bin/nvcc"), Strings{wanted});
}

TEST(Cache, MissesOnceAnInputChangesOrAppears) {
  const Scratch scratch;
  const Cache cache(scratch.at("cache"), true);
  for (const std::string& input : {scratch.write("present", "1"), scratch.at("absent")}) {
    cache.store("kind", {"a", "b"}, "value", {input});
    EXPECT_EQ(cache.load("kind", {"a", "b"}), "value");
    EXPECT_FALSE(cache.load("kind", {"ab"}));
    write_file(input, "22");
    EXPECT_FALSE(cache.load("kind", {"a", "b"}));
  }
}

TEST(Cache, TakesAnyDamageAsAMiss) {
  const Scratch scratch;
  const Cache cache(scratch.path(), true);
  cache.store("kind", {"key"}, "some value", {scratch.at("input")});
  const std::string path = find_paths(scratch.path(), "kind/*").at(0);
  const std::string whole = read_file(path);
  std::mt19937 random(1);
  for (int round = 0; round < 100; ++round) {
    std::string damaged = whole;
    damaged[random() % damaged.size()] ^= 1;
    write_file(path, round % 2 == 0 ? damaged : whole.substr(0, random() % whole.size()));
    EXPECT_FALSE(cache.load("kind", {"key"}));
  }
}

TEST(Cache, KeepsWithinItsLimitAndLosesWhatWasUsedLongestAgo) {
  const Scratch scratch;
  const Cache cache(scratch.path(), true, std::uint64_t{5} << 19);
  const std::string megabyte(std::size_t{1} << 20, 'x');
  const std::string other = scratch.write("kind/notes.txt", megabyte);
  const auto later = [] { std::this_thread::sleep_for(std::chrono::milliseconds(30)); };
  cache.store("kind", {"first"}, megabyte);
  later();
  cache.store("kind", {"second"}, megabyte);
  later();
  EXPECT_TRUE(cache.load("kind", {"first"}));
  later();
  cache.store("kind", {"third"}, megabyte);
  cache.store("kind", {"too large"}, megabyte + megabyte + megabyte);
  EXPECT_TRUE(cache.load("kind", {"first"}));
  EXPECT_FALSE(cache.load("kind", {"second"}));
  EXPECT_TRUE(cache.load("kind", {"third"}));
  EXPECT_FALSE(cache.load("kind", {"too large"}));
  EXPECT_TRUE(is_file(other));
}

TEST(Cache, SurvivesAFolderThatCannotBeMade) {
  const Scratch scratch;
  const Cache cache(scratch.write("file", ""), true);
  cache.store("kind", {"key"}, "value");
  EXPECT_FALSE(cache.load("kind", {"key"}));
}

}  // namespace
}  // namespace gpubuild
