#include "launcher/prune/pruning.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "base/error.h"
#include "launcher/prune/preprocessed.h"

namespace gpubuild::prune {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string unit(const std::string& library, const std::string& own,
                 const std::string& header = "/env/include/c10/x.h") {
  return "# 1 \"own.cu\"\n# 1 \"" + header + "\" 1\n" + library + "\n# 2 \"own.cu\" 2\n" + own + "\n";
}

bool is_known(std::string_view file) {
  return file.starts_with("/env/");
}

std::string prune(const std::string& text, Bodies bodies = Bodies::Hollowed) {
  return pruned({text}, is_known, bodies).at(0);
}

struct Example {
  std::string library;  // KEEP marks what must stay, and DROP what must go
  std::string own;
};

TEST(Pruning, KeepsWhatCanMatterAndNothingElse) {
  const std::vector<Example> examples{
      {"int f(int KEEP); int f(long KEEP); int g(int DROP);", "int x = f(1);"},
      {"inline int g() { return 1; /**/ KEEP; } inline int f() { return g(); } inline int h() { DROP; }",
       "int x = f();"},
      {"struct A { int KEEP; void used(int KEEP); void unused(int DROP); virtual void v(int KEEP);"
       " A(int KEEP); ~A() { KEEP; } int operator+(int KEEP); }; struct B { int DROP; };",
       "void f(A a) { a.used(1); }"},
      {"struct A { virtual void v(); }; struct B : A { void v() { KEEP; } };", "B b;"},
      {"struct A { void f(); void g(); }; inline void A::f() { KEEP; } inline void A::g() { DROP; }"
       " struct B { void f(); }; inline void B::f() { DROP; }",
       "void h(A a) { a.f(); }"},
      {"struct A { void (*KEEP)(int); int (KEEP); union { int KEEP; }; };", "A a;"},
      {"struct A { int size(int KEEP); }; int size(int DROP);", "int f(A a) { return a.size(1); }"},
      {"namespace n { int size(int KEEP); } struct A { int size(int DROP); };", "A a; int x = n::size(1);"},
      {"namespace n { int f(int DROP); } inline namespace v { int f(int KEEP); }", "int x = f(1);"},
      {"namespace n { int f(int KEEP); } namespace m { using namespace n; } namespace a = m;",
       "int x = a::f(1);"},
      {"int index(int DROP);", "int f(int index) { return index; }"},
      {"int f(int KEEP);", "auto pointer = f;"},
      {"struct A {}; struct B {}; template <class T> struct H; template <> struct H<A> { int KEEP; };"
       " template <> struct H<B> { int DROP; }; template <> struct H<int> { int KEEP; };",
       "H<A> h;"},
      {"struct B {}; template <class T, class = void> struct H; template <class T>"
       " struct H<T, enable_if_t<!same<T, B>::value>> { int KEEP; }; template <class B> struct H<B&> { int "
       "KEEP; };",
       "H<int> h;"},
      {"struct A {}; using Other = A; template <class T> struct H; template <> struct H<Other> { int KEEP; "
       "};",
       "H<A> h;"},
      {"struct A {}; struct B {}; int operator+(A KEEP, int); int operator+(B DROP, int);", "A a;"},
      {"struct B { B(int); }; int operator+(int, const B& KEEP);", "using T = decltype(declval<X>() + 1);"},
      {"struct B { int a; }; struct C {}; void f(const B& KEEP); void f(C& DROP);", "void g() { f({1}); }"},
      {"struct R { R(int); }; static R KEEP(1); const R KEEP = make(); int KEEP; extern int DROP;"
       " constexpr int DROP = 1; const int DROP = 1;",
       ""},
      {"int emitted() { KEEP; } __attribute__((constructor)) static void start() { KEEP; }"
       " __attribute__((global)) static void kernel() { KEEP; } template class A<KEEP>;",
       ""},
      {"void fail(int); struct E { friend void fail(int) { KEEP; } void other(int DROP); };"
       " struct F { friend void fail(F) { DROP; } }; template <class T> struct G { friend void fail(T) { "
       "DROP; } };",
       "void f() { fail(1); }"},
      {"struct Registered { static inline int done = KEEP(); };", ""},
      {"template <class T> struct A { void member(int KEEP); };", "template struct A<int>;"},
      {"struct A { int begin(int KEEP); int end(int KEEP); };", "void f(A a) { for (int x : a) {} }"},
      {"enum E { first, KEEP }; enum class F { first, DROP };", "int x = first;"},
      {"typedef void (*Callback)(int KEEP); typedef struct S { int KEEP; } T; typedef int DROP;",
       "Callback c; T t;"},
      {"template <int N, enable_if_t<N < 3, int> = 0> void f(int KEEP); void g(int DROP);", ""},
      {"template <class T> requires requires(T t) { t.x; } void f(T KEEP) {} inline void g() { DROP; }",
       "void h() { f(1); }"},
      {"struct A { A() : a{1}, b{2} {} void f() { DROP; } int KEEP; };", "A a;"},
      {"template <class T> using R = KEEP; auto f() ->R<int>;", "auto x = f();"},
      {"inline void f() {\n#pragma GCC diagnostic KEEP\n#pragma unroll DROP\n}", ""},
      {"#pragma nv_exec_check_disable DROP\ninline void f() {}\n#pragma unknown\ninline void g() { KEEP; }",
       ""},
      {"namespace n { int abs(double KEEP); } using n::abs;", "bool f(double a) { return a>::abs(a); }"},
      {"struct V { void grow(int KEEP); };",
       "namespace c {} template <class c> auto f() { return &c::grow; } V v;"},
      {"template <class T> struct S { void line(int DROP); }; template <> void S<char>::line(int DROP);"
       " void line(long KEEP);",
       "S<char> s; auto f = n::line; namespace n {}"},
      {"int flush(int KEEP);", "void f() { { int flush = 1; } g(flush); }"},
      {"int flush(int KEEP); struct size {};", "int f(int size) { return g(size * flush); }"},
      {"struct B { B(int); }; int operator<<(int, const B& KEEP);", ""},
      {"struct B {}; int operator+(int, const B& KEEP);", "struct Any { template <class T> operator T(); };"},
      {"struct B { int a; }; int operator+=(int, const B& KEEP);", ""},
      {"template <class T> struct B { B(int); }; template <class T> void f(const B<T>& KEEP);",
       "int x = f<int>(1);"},
      {"struct R { R(int, int); }; static R KEEP = {1, 2}; static const int DROP[] = {1, 2};", ""},
      {"extern \"C\" int f(int KEEP);", "int f(int) { return 1; }"}};
  const auto count = [](std::string_view text, std::string_view word) {
    return (text.size() - replace_all(text, word, "").size()) / word.size();
  };
  for (const Example& example : examples) {
    // A marker must not itself be a name that kept code mentions.
    std::string library = example.library;
    for (std::size_t at = 0; (at = library.find("DROP", at)) != std::string::npos; at += 4) {
      library.insert(at + 4, std::to_string(at));
    }
    const std::string result = prune(unit(library, example.own));
    EXPECT_EQ(count(result, "KEEP"), count(library, "KEEP")) << library << "\n" << result;
    EXPECT_EQ(count(result, "DROP"), 0U) << library << "\n" << result;
  }
}

TEST(Pruning, LeavesTheProjectsHeadersAndUnknownLibrariesWhole) {
  const std::string text = unit("inline void unused() {}", "", "/project/include/c10/x.h");
  EXPECT_EQ(prune(text), text);
}

TEST(Pruning, KeepsForEveryArchitectureWhatOneTextUses) {
  const std::string library = "inline void launch() {}";
  const Strings results =
      pruned({unit(library, "void f() { launch(); }"), unit(library, "")}, is_known, Bodies::Kept);
  EXPECT_THAT(results.at(1), HasSubstr(library));
}

TEST(Pruning, KeepsTheHostsDeclarationOfAVariableThatADeviceEmits) {
  const std::string host = "struct S {}; static constexpr S seq;";
  const std::string device = "struct S {}; static const __attribute__((device)) S seq;";
  EXPECT_THAT(pruned({unit(host, ""), unit(device, "")}, is_known, Bodies::Kept).at(0), HasSubstr(host));
}

TEST(Pruning, HollowsSeldomUsedFunctionsUnlessAskedNotToOrTheProjectUsesThem) {
  const std::string header = "/env/include/ATen/core/ivalue.h";
  const std::string library = "inline int f() { return body; } constexpr int f(int) { return constant; }";
  const std::string text = unit(library, "int x = f();", header);
  EXPECT_THAT(prune(text), AllOf(HasSubstr(std::string(hollow_function_called)), Not(HasSubstr("body")),
                                 HasSubstr("constant")));
  EXPECT_EQ(prune(text, Bodies::Kept), text);
  EXPECT_THAT(prune(unit(library, "c10::IValue x = f();", header)), HasSubstr("body"));
}

TEST(Pruning, GivesEachStandInASignatureOfItsOwn) {
  const std::string library = "struct A {}; namespace n { void swap(A&); } void swap(A&, A&); using n::swap;";
  EXPECT_THAT(prune(unit(library, "void f(int a) { swap(a); }")),
              AllOf(HasSubstr("no_such_type_0"), HasSubstr("no_such_type_1")));
}

TEST(Pruning, RefusesBracketsThatDoNotPairUpOrNestWithoutEnd) {
  EXPECT_THROW(prune(unit("void f() {", "")), Error);
  EXPECT_THROW(prune(unit("(]", "")), Error);
  EXPECT_THROW(prune(unit(std::string(100000, '{') + std::string(100000, '}'), "")), Error);
}

TEST(Pruning, KeepsEveryLineAndTheProjectsTextWhateverTheLibraryHolds) {
  const Strings words{
      "a",        "b",       "struct",   "enum",   "class", "template", "<",      ">",
      "::",       ";",       ";",        ",",      "=",     ":",        "using",  "namespace",
      "operator", "typedef", "requires", "friend", "~",     "&",        "public", "static_assert",
      "inline",   "const",   "extern",   "\"C\"",  "\n",    "->",       "1",      "__attribute__"};
  std::mt19937 random(8);
  for (int round = 0; round < 3000; ++round) {
    std::string library;
    std::string closers;
    for (std::size_t left = random() % 40; left > 0; --left) {
      const std::size_t choice = random() % (words.size() + 12);
      if (choice < words.size()) {
        library += words[choice] + " ";
      } else if (choice < words.size() + 6) {
        library += "({["[choice % 3];
        closers += ")}]"[choice % 3];
      } else if (!closers.empty()) {
        library += closers.back();
        closers.pop_back();
      }
    }
    library.append(closers.rbegin(), closers.rend());
    const std::string own = "int own(a x) { return b(x); }";
    const std::string text =
        unit(library, own, round % 2 == 0 ? "/env/include/c10/x.h" : "/env/include/ATen/core/List.h");
    const std::string result = prune(text);
    ASSERT_EQ(std::ranges::count(result, '\n'), std::ranges::count(text, '\n')) << text;
    ASSERT_THAT(result, testing::EndsWith("# 2 \"own.cu\" 2\n" + own + "\n")) << text;
  }
}

TEST(Preprocessed, ListsTheFilesThatAreEntered) {
  EXPECT_EQ(files_included_by(
                "# 0 \"a.c\"\n# 1 \"<built-in>\" 1\n# 1 \"/x y/1.h\" 1 3\n# 7 \"fake.h\"\n# 2 \"a.c\" 2\n"),
            std::set<std::string>{"/x y/1.h"});
}

}  // namespace
}  // namespace gpubuild::prune
