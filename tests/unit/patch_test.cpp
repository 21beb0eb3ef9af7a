#include "patch/patch.h"

#include <gmock/gmock.h>

#include <random>

#include "base/error.h"
#include "patch/keywords.h"
#include "patch/line_diff.h"
#include "patch/pattern.h"
#include "patch/rules.h"
#include "platform/files.h"
#include "support/scratch.h"

namespace gpubuild::patch {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

PatchTarget current(Os os = Os::Linux) {
  return {.os = os, .cuda = {13, 0}, .torch = {2, 11}};
}

std::mt19937 seeded() {
  return std::mt19937(20190101);  // NOLINT(bugprone-random-generator-seed)
}

// The live tokens, each followed by a space.
std::string live_tokens(const std::string& text, Language language, const PatchTarget& target = current()) {
  const Source source(text, language, target);
  std::string tokens;
  for (int i = 0; i < source.size(); ++i) {
    if (source.is_live(i) && !source.is_end(i) && source.token(i).place == TokenPlace::Code) {
      tokens.append(source[i]).push_back(' ');
    }
  }
  return tokens;
}

Strings rewrites(std::string_view pattern, std::string_view replacement, const std::string& text) {
  const Source source(text, Language::Cpp, current());
  Strings results;
  for (const Match& match : Pattern(pattern, Language::Cpp).find_all(source)) {
    results.push_back(expand(replacement, match, source));
  }
  return results;
}

TEST(PatchLexer, KnowsCommentsStringsAndLaunches) {
  EXPECT_EQ(live_tokens("a /* b */ \"c // d\" // e \\\n f\n R\"x(\")\")x\" 1'000 '\"' g", Language::Cpp),
            "a \"c // d\" R\"x(\")\")x\" 1'000 '\"' g ");
  EXPECT_EQ(live_tokens("k<A<B<int>>><<<f<C<int>>(), 1>>>(x)", Language::Cpp),
            "k < A < B < int > > > <<< f < C < int > > ( ) , 1 >>> ( x ) ");
  EXPECT_EQ(live_tokens("rb'#\\'' # c\n'''\n'x'\n''' y", Language::Python), "rb'#\\'' '''\n'x'\n''' y ");
  EXPECT_EQ(live_tokens("set(A #[[ b\n]] \"c\n#d\" [=[ ) ]=]) # e", Language::CMake),
            "set ( A \"c\n#d\" [=[ ) ]=] ) ");
  EXPECT_EQ(live_tokens("A+=-x=1 \\\n b # c \\\n d\n", Language::Make), "A += -x=1 b ");
}

TEST(PatchBranches, AreDecidedFromTheTarget) {
  const auto arms = [](const std::string& condition, const PatchTarget& target = current()) {
    return live_tokens("#if " + condition + "\nyes\n#else\nno\n#endif\n", Language::Cpp, target);
  };
  EXPECT_EQ(arms("defined(_WIN32) || 0"), "no ");
  EXPECT_EQ(arms("defined _MSC_VER", current(Os::Windows)), "yes ");
  EXPECT_EQ(arms("CUDA_VERSION >= 9000 && __CUDACC_VER_MAJOR__ * 10 + 1 == 131"), "yes ");
  EXPECT_EQ(arms("UNKNOWN && TORCH_VERSION_MAJOR < 2"), "no ");
  EXPECT_EQ(arms("UNKNOWN"), "yes no ");
  EXPECT_EQ(arms("1 / 0"), "yes no ");
  EXPECT_EQ(arms("0 | 1"), "yes no ");
  EXPECT_EQ(arms("0 && A ? 0 : 1"), "yes no ");
  EXPECT_EQ(arms("defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600"), "no ");
  EXPECT_EQ(arms("defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600", {.cuda = {12, 9}}), "yes no ");
  EXPECT_EQ(arms("CUDA_VERSION < 9000", {}), "yes no ");
  EXPECT_EQ(live_tokens("#if 0\nit's\n#if 1\na\n#endif\n#elif 1\nb\n#else\nc\n#endif\nd", Language::Cpp),
            "b d ");
  EXPECT_EQ(live_tokens("#define _WIN32\n#ifdef _WIN32\na\n#endif", Language::Cpp), "a ");
}

TEST(PatchBranches, InScriptsToo) {
  EXPECT_EQ(live_tokens("if os.name == 'nt':\n  a\nelif True: b\nelse:\n  c\nd\n", Language::Python),
            "if os . name == 'nt' : elif True : b else : d ");
  EXPECT_EQ(live_tokens("IF(NOT UNIX)\na()\nELSE()\nb()\nENDIF()", Language::CMake),
            "IF ( NOT UNIX ) ELSE ( ) b ( ) ENDIF ( ) ");
}

TEST(PatchBranches, EachArmMayOpenTheSameBracket) {
  const Source source("#ifdef A\nvoid f() {\n#else\nvoid g() {\n#endif\n}\nlast", Language::Cpp, current());
  EXPECT_EQ(source.parent(source.size() - 1), -1);
}

TEST(PatchPattern, CapturesBalancedArguments) {
  EXPECT_THAT(rewrites("f($a, $b)", "$b|$a", "f(g(1, 2), x[3] /* c */ + 4); f(1); f(1, 2, 3);"),
              ElementsAre("x[3] /* c */ + 4|g(1, 2)"));
  EXPECT_THAT(rewrites("f($a...)", "<$a>", "f(); f(f(1, 2))"), ElementsAre("<>", "<f(1, 2)>", "<1, 2>"));
  EXPECT_THAT(rewrites("$x:operand.t()", "$x", "return a.b<c>(d)[0].t() + (e).t() - ns::g->h.t();"),
              ElementsAre("a.b<c>(d)[0]", "(e)", "ns::g->h"));
  EXPECT_THAT(rewrites("$m:A_*|B(", "${m}2", "A_x( B( BB( x.B( n::B( return ::B("),
              ElementsAre("A_x2", "B2", "B2"));
}

TEST(PatchPattern, SeesMacroBodiesButNotTheirNames) {
  EXPECT_THAT(rewrites("OLD($a)", "$a",
                       "#define OLD(a) OLD(b)\n#ifdef OLD\n#error OLD(c)\n#endif\nOLD(\n#define X )\n"),
              ElementsAre("b"));
}

TEST(PatchKeywords, FindWholeWordsAndPrefixesAtEveryOffset) {
  Keywords keywords;
  const Keywords::Requirement requirement = keywords.require({{{"AT_CHECK", "THC*"}}, {{"("}}});
  for (std::size_t offset = 0; offset < 140; ++offset) {
    const std::string lead(offset, ' ');
    EXPECT_TRUE(Keywords::is_met(requirement, keywords.scan(lead + "AT_CHECK", Language::Cpp)));
    EXPECT_TRUE(Keywords::is_met(requirement, keywords.scan(lead + "THCState;", Language::Cpp)));
    EXPECT_FALSE(
        Keywords::is_met(requirement, keywords.scan(lead + "AT_CHECKS xTHC 'THC' // THC", Language::Cpp)));
  }
}

TEST(PatchRules, MistakesNameTheirLine) {
  const auto refused = [](const std::string& step, const std::string& message) {
    EXPECT_THAT([&] { parse_rule("my.rule", "summary: s\n== rewrite\n" + step); },
                ThrowsMessage<Error>(HasSubstr(message)));
  };
  refused("chnage: a => b", "my.rule:3: there is no key 'chnage'; did you mean 'change'?");
  refused("change: a($x) => b($y)", "my.rule:3: the pattern has no $y");
  refused("change: $x => b", "must start with a token");
  refused("change: {{a => b", "as a pair");
  refused("change: a => b\nwhen: torch soon", "my.rule:4: 'torch soon' is not a range");
  refused("find: a", "my.rule:2: a step needs");
}

TEST(PatchMerge, KeepsSeparateEditsAndRefusesOverlaps) {
  EXPECT_EQ(merge_changes("a\nb\nc\n", "A\nb\nc\n", "a\nB\nc\nd"), "A\nB\nc\nd");
  EXPECT_EQ(merge_changes("a\nb\n", "A\nb\n", "A\nb\nc\n"), "A\nb\nc\n");
  EXPECT_EQ(merge_changes("a\nb\n", "A\nb\n", "x\nb\n"), std::nullopt);
  EXPECT_EQ(merge_changes("a\nb\n", "a\nx\nb\n", "a\ny\nb\n"), std::nullopt);
  EXPECT_EQ(merge_changes("a\nb\nc\n", "c\n", "a\nx\nb\nc\n"), std::nullopt);
}

TEST(PatchProperties, ADiffRebuildsItsFile) {
  std::mt19937 random = seeded();
  const auto some_lines = [&](std::size_t count) {
    std::string text;
    for (std::size_t i = 0; i < count; ++i) {
      text += std::to_string(random() % 5) + "\n";
    }
    return text;
  };
  for (std::size_t round = 0; round < 300; ++round) {
    const std::size_t most = round < 2 ? 5000 : 12;
    const std::string base = some_lines(random() % most);
    const std::string changed = some_lines(random() % most);
    ASSERT_EQ(merge_changes(base, changed, base), changed);
  }
}

// Each example, cut, spliced with another and sprinkled with what confuses a lexer.
class Mutants {
 public:
  Mutants() {
    for (const Rule& rule : load_rules({})) {
      for (const Example& example : rule.examples) {
        files_.insert(files_.end(), example.files.begin(), example.files.end());
      }
    }
  }

  Example::File next() {
    static const Strings noise = {"(",    ")",  "{",         "}",         "[",          "]",
                                  "<",    ">",  "<<<",       ">>>",       "\"",         "'",
                                  "'''",  "/*", "//",        "\\\n",      "\\",         "\n",
                                  "\r\n", "#",  "\n#if A\n", "\n#else\n", "\n#endif\n", "\n#define X ",
                                  ",",    ";",  ".",         "\xFF",      "R\"(",       "[[",
                                  " ",    ":",  "="};
    Example::File file = files_[below(files_.size())];
    for (std::size_t edits = below(4); edits > 0; --edits) {
      const std::string& other = files_[below(files_.size())].before;
      const std::string piece =
          below(3) == 0 ? other.substr(below(other.size()), below(80)) : noise[below(noise.size())];
      file.before.replace(below(file.before.size() + 1), below(2) * below(12), piece);
    }
    file.before.resize(below(8) == 0 ? below(file.before.size() + 1) : file.before.size());
    return file;
  }

 private:
  std::size_t below(std::size_t limit) { return random_() % limit; }

  std::mt19937 random_ = seeded();
  std::vector<Example::File> files_;
};

TEST(PatchProperties, TokensAndTheGapsBetweenThemMakeUpTheFile) {
  Mutants mutants;
  for (int round = 0; round < 2000; ++round) {
    const std::string text = mutants.next().before;
    const auto language = static_cast<Language>(round % 4);
    std::size_t at = 0;
    for (const Token& token : lex(text, language)) {
      ASSERT_LE(at, token.begin) << text;
      ASSERT_LE(token.end(), text.size()) << text;
      ASSERT_EQ(token.size == 0, token.kind == TokenKind::End) << text;
      ASSERT_THAT(lex(text.substr(at, token.begin - at), language), IsEmpty()) << text;
      at = token.end();
    }
    ASSERT_THAT(lex(text.substr(at), language), IsEmpty()) << text;
  }
}

TEST(PatchProperties, TheQuickScanNeverHidesAMatch) {
  Keywords keywords;
  std::vector<Search> searches;
  for (const Rule& rule : load_rules({})) {
    for (const Step& step : rule.steps) {
      for (const Search& search : step.searches) {
        searches.push_back({search.pattern, {}, keywords.require(search.pattern.required_tokens())});
      }
    }
  }
  Mutants mutants;
  for (int round = 0; round < 2000; ++round) {
    const Example::File file = mutants.next();
    const Source source(file.before, *language_of_file(file_name(file.name)), current());
    const Keywords::Found found = keywords.scan(file.before, source.language());
    for (const Search& search : searches) {
      if (search.pattern.language() == source.language() && !Keywords::is_met(search.requirement, found)) {
        ASSERT_EQ(search.pattern.find_all(source).size(), 0U) << file.before;
      }
    }
  }
}

TEST(PatchProperties, ASecondRunChangesNothingAndRevertRestoresEveryByte) {
  Mutants mutants;
  std::size_t changed = 0;
  for (int round = 0; round < 12; ++round) {
    const Scratch project;
    std::map<std::string, std::string> originals;
    for (int i = 0; i < 25; ++i) {
      const Example::File file = mutants.next();
      originals[project.write(std::to_string(i) + "/" + file.name, file.before)] = file.before;
    }
    const PatchTarget target = current(round % 2 == 0 ? Os::Linux : Os::Windows);
    const PatchPlan plan = plan_patch({.folder = project.path()}, target);
    changed += plan.changes.size();
    apply_patch(plan);
    for (const FileChange& again : plan_patch({.folder = project.path()}, target).changes) {
      ADD_FAILURE() << unified_diff(again);
    }
    Journal(project.path()).revert();
    for (const auto& [path, text] : originals) {
      ASSERT_EQ(read_file(path), text);
    }
  }
  EXPECT_GT(changed, 100U);
}

}  // namespace
}  // namespace gpubuild::patch
