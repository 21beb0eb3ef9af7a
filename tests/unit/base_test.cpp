#include <gtest/gtest.h>

#include "base/arch.h"
#include "base/credentials.h"
#include "base/parallel.h"
#include "base/path.h"
#include "base/quoting.h"
#include "base/variables.h"
#include "base/version.h"

namespace gpubuild {
namespace {

TEST(Credentials, AreHiddenInEveryFormOfAddress) {
  for (const auto& [text, shown] : std::initializer_list<std::pair<const char*, const char*>>{
           {"from https://me:pw@host/x.git.", "from https://***@host/x.git."},
           {"git+https://token@host/x@v1", "git+https://***@host/x@v1"},
           {"https://me@corp.com:p@w@host", "https://***@host"},
           {"https://me:a/b+c@host/x", "https://***@host/x"},
           {"ssh://me:pw@host", "ssh://***@host"},
           {R"({"a": "http://a:b@c\nhttp://d:e,f@g,http://h:i@j"})",
            R"({"a": "http://***@c\nhttp://***@g,http://***@j"})"},
           {"http_proxy=me:pw@proxy:3128", "http_proxy=me:***@proxy:3128"},
           {"cut at https://me:passw", "cut at https://***"},
           {"https://host/x?a=1&private_token=abc&b=2", "https://host/x?a=1&private_token=***&b=2"}}) {
    EXPECT_EQ(without_credentials(text), shown);
  }
}

TEST(Credentials, AreNotSeenInWhatOnlyLooksLikeThem) {
  for (const char* text :
       {"ssh://git@host:22/x", "git@github.com:a/b.git", "https://host:8080/a@b", "http://[::1]:80",
        "tcp://{host}:{port}", "file:///C:/a@b", "cuda:12.4@sha256:0a1b", "std::cout@GLIBCXX_3.4",
        "a.so:f@GLIBC_2.14", "mailto:me@example.com", "@@ -1 +1 @@", "Author: <me@example.com>"}) {
    EXPECT_EQ(without_credentials(text), text);
  }
}

TEST(Version, ComparesAsNumbers) {
  EXPECT_LT((Version{12, 9}), (Version{12, 10}));
  EXPECT_EQ((Version{13}), (Version{13, 0, 0}));
  EXPECT_TRUE((Version{12, 4, 131}).starts_with({12, 4}));
  EXPECT_FALSE((Version{12, 40}).starts_with({12, 4}));
}

TEST(Version, ParsesOnlyWholeVersions) {
  EXPECT_EQ(Version::leading("2.11.0+cu130").str(), "2.11.0");
  EXPECT_EQ(Version::parse("12.4")->str(), "12.4");
  for (const char* bad : {"", "12.", ".4", "12..4", "v12", "12.4x", "-1", "99999999999"}) {
    EXPECT_FALSE(Version::parse(bad)) << bad;
  }
}

TEST(VersionRange, LooksOnlyAtThePartsItNames) {
  const VersionRange range = *VersionRange::parse(">=11.1, <=12.9");
  EXPECT_TRUE(range.admits({12, 9, 86}));
  EXPECT_FALSE(range.admits({13, 0}));
  EXPECT_FALSE(range.admits({11, 0, 3}));
  EXPECT_FALSE(VersionRange::parse(">12")->admits({12, 9}));
  EXPECT_TRUE(VersionRange::parse("12")->admits({12, 9}));
  EXPECT_FALSE(VersionRange::parse("=>12"));
}

TEST(Arch, ReadsEveryToolsSpelling) {
  EXPECT_EQ(describe(*parse_archs("sm_90a 8.6;86+PTX,120-real compute_75")), "7.5+PTX, 8.6+PTX, 9.0a, 12.0");
  for (const char* bad : {"", "8", "Ampere", "8.6.1", "9.0af", "-86"}) {
    EXPECT_FALSE(parse_archs(bad)) << bad;
  }
}

TEST(Arch, KnowsWhereItsCodeRuns) {
  EXPECT_TRUE(Arch::parse("8.0")->runs_on(89));
  EXPECT_FALSE(Arch::parse("8.6")->runs_on(80));
  EXPECT_FALSE(Arch::parse("8.6")->runs_on(90));
  EXPECT_TRUE(Arch::parse("8.6+PTX")->runs_on(90));
  EXPECT_FALSE(Arch::parse("9.0a+PTX")->runs_on(100));
}

TEST(Path, FollowsTheStyleOfItsArgument) {
  EXPECT_EQ(join_path("C:\\CUDA\\", "bin/nvcc.exe"), "C:\\CUDA\\bin\\nvcc.exe");
  EXPECT_EQ(join_path("/", "usr"), "/usr");
  EXPECT_EQ(parent_of("C:\\CUDA"), "C:\\");
  EXPECT_EQ(parent_of("/usr"), "/");
  EXPECT_EQ(parent_of("name"), "");
  EXPECT_EQ(file_name("/a/b\\c/"), "b\\c");
  EXPECT_TRUE(same_path("c:/cuda/", "C:\\CUDA"));
  EXPECT_FALSE(same_path("/cuda", "/CUDA"));
  EXPECT_TRUE(is_within("/a/b/c", "/a/b"));
  EXPECT_FALSE(is_within("/a/bc", "/a/b"));
}

TEST(Variables, IgnoreLetterCaseOnlyOnWindows) {
  for (const Os os : {Os::Linux, Os::Windows}) {
    Variables variables(os);
    variables.set("Path", "a");
    EXPECT_EQ(variables.has("PATH"), os == Os::Windows);
  }
}

TEST(Quoting, KeepsWindowsArgumentsWhole) {
  EXPECT_EQ(command_line({"C:\\a b\\", "a\\\"b", "", "plain\\"}, Os::Windows),
            R"("C:\a b\\" "a\\\"b" "" plain\)");
}

TEST(Text, SuggestsOnlyCloseNames) {
  EXPECT_EQ(nearest("docter", {"detect", "doctor"}), "doctor");
  EXPECT_FALSE(nearest("install", {"detect", "doctor"}));
}

TEST(Parallel, PassesOnAnException) {
  const auto fail_once = [](std::size_t index) {
    if (index == 7) {
      throw std::runtime_error("seven");
    }
  };
  EXPECT_THROW(parallel_for(100, 4, fail_once), std::runtime_error);
}

}  // namespace
}  // namespace gpubuild
