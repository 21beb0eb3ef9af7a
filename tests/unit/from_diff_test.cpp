#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>

#include "base/error.h"
#include "patch/diff/hunks.h"
#include "patch/line_diff.h"

namespace gpubuild::patch {
namespace {

Spliced apply_diff(const std::string& content, const std::string& diff, const std::string& path = "a.c") {
  return splice_hunks(path, content, parse_diff(diff, "diff").at(0).hunks);
}

Spliced apply_hunks(const std::string& content, const std::string& hunks, const std::string& path = "a.c") {
  return apply_diff(content, "--- a/x\n+++ b/x\n" + hunks, path);
}

std::string refusal(const Spliced& spliced) {
  return spliced.content || spliced.findings.empty() ? "none" : spliced.findings[0].id.str();
}

// As a web page shows it: without blank lines, and with each run of spaces as one.
std::string pasted(const std::string& text) {
  std::string result;
  for (const std::string_view line : lines_of(text)) {
    const std::vector<std::string_view> words = split(line, " ");
    result += words.empty() ? "" : join(Strings(words.begin(), words.end()), " ") + "\n";
  }
  return result;
}

// A file and a changed copy. With `distinct`, no two lines but blank ones are alike.
std::pair<std::string, std::string> random_change(std::mt19937& random, bool distinct) {
  int count = 0;
  const auto line = [&] {
    const Strings starts{"", "  ", "    ", "  --", "  + "};
    const std::string& start = starts[random() % starts.size()];
    return random() % 6 == 0
               ? "\n"
               : fmt::format("{}v{};\n", start, distinct ? ++count : static_cast<int>(random() % 3));
  };
  std::string old_text = "first\n";
  std::string new_text = old_text;
  for (auto left = 5 + random() % 40; left > 0; --left) {
    const std::string kept = line();
    old_text += kept;
    new_text += random() % 9 == 0 ? "" : kept;
    new_text += random() % 9 == 0 ? line() : "";
  }
  return {old_text + "last\n", new_text + "new\nlast\n"};
}

TEST(FromDiff, AnIntactDiffGivesItsResultExactly) {
  std::mt19937 random(1);
  for (int round = 0; round < 400; ++round) {
    auto [old_text, new_text] = random_change(random, round % 2 == 0);
    for (std::string* text : {&old_text, &new_text}) {
      text->resize(text->size() - (random() % 4 == 0 ? 1 : 0));
    }
    const std::string diff = unified_diff({"a.c", old_text, new_text});
    ASSERT_EQ(apply_diff(old_text, diff).content, new_text) << diff;
  }
}

TEST(FromDiff, APasteOnADriftedFileGivesItsResultWhitespaceAsideAndOnlyOnce) {
  std::mt19937 random(2);
  int ambiguous = 0;
  for (int round = 0; round < 400; ++round) {
    const auto [old_text, new_text] = random_change(random, true);
    const std::string diff = pasted(unified_diff({"a.c", old_text, new_text}));
    const Spliced spliced = apply_diff("one\ntwo\n" + old_text, diff);
    if (refusal(spliced) == "diff-ambiguous") {
      ++ambiguous;  // a hunk whose context was all blank
      continue;
    }
    ASSERT_EQ(pasted(spliced.content.value_or("refused")), pasted("one\ntwo\n" + new_text))
        << old_text << diff;
    EXPECT_FALSE(apply_diff(*spliced.content, diff).content) << diff;
  }
  EXPECT_LT(ambiguous, 40);
}

TEST(FromDiff, AMangledDiffIsAppliedOrRefused) {
  std::mt19937 random(3);
  int applied = 0;
  for (int round = 0; round < 4000; ++round) {
    const auto [old_text, new_text] = random_change(random, false);
    std::string diff = unified_diff({"a.c", old_text, new_text});
    for (auto left = 1 + random() % 3; left > 0; --left) {
      const Strings pieces{"",  "\n",          "@@ -", "+",    "-",           "\\ ",
                           "0", "99999999999", "\r",   "\"\\", "diff --git ", "-- \n"};
      diff.replace(random() % diff.size(), random() % 6, pieces[random() % pieces.size()]);
    }
    try {
      applied += apply_diff(old_text, diff).content ? 1 : 0;
    } catch (const Error& error) {
      EXPECT_TRUE(std::string_view(error.what()).starts_with("diff")) << error.what();
    }
  }
  EXPECT_GT(applied, 0);
}

TEST(FromDiff, KeepsLineEndsTheMarkAndOtherBytes) {
  EXPECT_EQ(apply_hunks("\xEF\xBB\xBF"
                        "a\r\nb\r\n// \xD7\xA2",
                        "@@ -1,2 +1,2 @@\n a\n-b\n+c\n")
                .content,
            "\xEF\xBB\xBF"
            "a\r\nc\r\n// \xD7\xA2");
  EXPECT_EQ(apply_hunks("a\nb\n", "@@ -1,2 +1,2 @@\r\n a\r\n-b\r\n+c\r\n").content, "a\nc\n");
}

TEST(FromDiff, TwinPlacesNeedTheLineNumber) {
  const std::string twins = "x\na\nb\ny\na\nb\n";
  EXPECT_EQ(apply_hunks(twins, "@@ -5,2 +5,2 @@\n a\n-b\n+c\n").content, "x\na\nb\ny\na\nc\n");
  EXPECT_EQ(refusal(apply_hunks(twins, "@@ -4,2 +4,2 @@\n a\n-b\n+c\n")), "diff-ambiguous");
  EXPECT_FALSE(apply_hunks("x\na\nb\ny\na\nc\n", "@@ -5,2 +5,2 @@\n a\n-b\n+c\n").content);
}

TEST(FromDiff, RefusesAPasteThatWasCutShort) {
  EXPECT_EQ(refusal(apply_hunks("a\nb\n", "@@ -1,2 +1,4 @@\na\n+one\n")), "diff-does-not-fit");
}

TEST(FromDiff, RestoresIndentationButDoesNotGuessPythons) {
  const std::string code = "if a:\n    b()\nc()\n";
  EXPECT_EQ(apply_hunks(code, "@@ -1,3 +1,3 @@\nif a:\n- b()\n+ d()\nc()\n", "a.py").content,
            "if a:\n    d()\nc()\n");
  EXPECT_EQ(refusal(apply_hunks(code, "@@ -1,3 +1,4 @@\nif a:\nb()\n+ d()\nc()\n", "a.py")),
            "diff-ambiguous");
}

TEST(FromDiff, WarnsWhenContextHasChanged) {
  const Spliced spliced = apply_hunks("other\nb\nc\nd\n", "@@ -1,4 +1,4 @@\n a\n b\n-c\n+e\n d\n");
  EXPECT_EQ(spliced.content, "other\nb\ne\nd\n");
  EXPECT_EQ(spliced.findings.at(0).id.str(), "diff-context-differs");
}

}  // namespace
}  // namespace gpubuild::patch
