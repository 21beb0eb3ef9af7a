#include <gtest/gtest.h>

#include <random>

#include "base/quoting.h"
#include "launcher/invocation.h"
#include "launcher/settings.h"
#include "support/scratch.h"

namespace gpubuild {
namespace {

std::optional<Invocation> parse(std::string_view command) {
  return parse_invocation(shell_words(command));
}

TEST(Invocation, TakesOneSourceToOneObject) {
  const Invocation call =
      parse("/x/x86_64-linux-gnu-g++-12 -MMD -MP -MF 'a b.d' -O2 -c src/a.cpp -o 'a b.o'").value();
  EXPECT_EQ(call.words, shell_words("/x/x86_64-linux-gnu-g++-12 -O2 -c src/a.cpp -o 'a b.o'"));
  EXPECT_EQ(call.dependency_file, "a b.d");
  EXPECT_EQ(dependency_rule(call, {"src/a.cpp", "$#.h"}), "a\\ b.o: \\\n src/a.cpp \\\n $$\\#.h\n$$\\#.h:\n");

  const Invocation bare = parse("nvcc -MD -dc dir/k.cu").value();
  EXPECT_TRUE(bare.is_nvcc);
  EXPECT_EQ(bare.object, "k.o");
  EXPECT_EQ(bare.dependency_file, "k.d");
}

TEST(Invocation, LeavesEveryOtherCallAlone) {
  for (const char* command :
       {"g++ a.cpp -o a.o", "g++ -c a.cpp b.cpp", "g++ -c -E a.cpp", "g++ -c a.cpp -o /dev/null",
        "g++ -c a.cpp -oa.o", "g++ -c a.cpp @flags", "g++ -c a.cpp --coverage", "g++ -c a.cpp -fprofile-use",
        "g++ -c a.cpp -flto", "g++ -c -x c a.cpp", "g++ -c a.cpp -MFa.d", "clang++ -c a.cu",
        "ccache g++ -c a.cpp", "hipcc -c a.cpp", "nvcc -c a.cu --keep", "nvcc -c a.cu -odir=x",
        "nvcc -ptx a.cu", "nvcc -M a.cu"}) {
    EXPECT_FALSE(parse(command)) << command;
  }
}

TEST(Plan, OrdersNvccsStepsAndRefusesThoseThatAreNoCommands) {
  const Invocation call = parse("nvcc -c k.cu").value();
  const std::string dry_run =
      "nvcc warning : old\n#$ PATH=/a b\n#$ gcc -E -x c++ \"k.cu\" -o \"/t/1.ii\" \n#$ \"$X/cicc\" 1.ii\n#$ "
      "ptxas a\n"
      "#$ gcc -E -x c++ \"k.cu\" -o \"/t/2.ii\" \n#$ cudafe++ --gen_module_id_file\n#$ fatbinary\n#$ gcc "
      "-c\n";
  const CompilePlan plan = plan_for_nvcc(call, dry_run).value();
  EXPECT_EQ(plan.texts, (Strings{"/t/1.ii", "/t/2.ii"}));
  EXPECT_EQ(
      plan.stages,
      (std::vector<Strings>{
          {"cudafe++ --gen_module_id_file"}, {"\"$X/cicc\" 1.ii"}, {"ptxas a"}, {"fatbinary"}, {"gcc -c"}}));
  EXPECT_EQ(plan.variables.at(0).second, "/a b");
  EXPECT_EQ(plan.warnings, "nvcc warning : old\n");
  EXPECT_FALSE(plan_for_nvcc(call, dry_run + "#$ -- Filter Dependencies -- > k.d\n"));
  EXPECT_FALSE(plan_for_nvcc(call, dry_run + "#$ gcc -c -x c++ --coverage\n"));
}

TEST(ShellWords, UndoQuoting) {
  std::mt19937 random(3);
  for (int round = 0; round < 500; ++round) {
    Strings words(1 + random() % 4);
    for (std::string& word : words) {
      for (std::size_t left = random() % 6; left > 0; --left) {
        word += "a '\"\\$-"[random() % 7];
      }
    }
    EXPECT_EQ(shell_words(command_line(words, Os::Linux)), words);
  }
  EXPECT_EQ(shell_words(R"(-I"/a b"/c "x\"y\z")"), (Strings{"-I/a b/c", "x\"y\\z"}));
}

TEST(Slots, AreSharedAndComeBack) {
  const Scratch scratch;
  Slots first(scratch.path(), 3);
  Slots second(scratch.path(), 3);
  first.wait_for(2);
  EXPECT_EQ(second.take_up_to(3), 1);
  EXPECT_EQ(first.take_up_to(1), 1);
  EXPECT_EQ(second.take_up_to(3), 2);
}

}  // namespace
}  // namespace gpubuild
