#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "syntax/source.h"

namespace gpubuild {

// A CMake, Make, Python or shell script as its statements. Comments do not exist here, and nothing is run.
class Script {
 public:
  // A CMake command, or a logical line. Strings have lost their quotes.
  struct Statement {
    Strings words;  // a CMake command's name is first, in lower case
    int line = 0;
    bool is_conditional = false;  // under an if, a loop or a definition
    bool is_recipe = false;       // of a Make rule, or the text of a `define`
  };

  // `set(NAME a b)`, `option(NAME "text" ON)`, `NAME ?= a b`, or a loop's variable.
  struct Assignment {
    std::string name;
    Strings value;
    bool is_default = false;  // it gives the whole value, and the command line can override it
  };

  Script(std::string text, Language language);
  // Empty if the file cannot be read.
  static Script read(const std::string& path, Language language);

  Language language() const { return language_; }
  const std::vector<Statement>& statements() const { return statements_; }
  std::vector<Assignment> assignments() const;
  // Those of one CMake command.
  std::vector<Statement> commands(std::string_view name) const;

  // Anywhere within a word or a string.
  bool mentions(std::string_view text) const;
  bool mentions_any_case(std::string_view lower_case_text) const;
  bool has_word(std::string_view word) const;

  // Joins the statements of another script, which shares this one's variables.
  void include(const Script& other);
  // With each $(NAME) or ${NAME} replaced by its first value here.
  std::string expand(std::string_view text) const;
  // Follows a variable, and those that take its value, to the statements that use it.
  std::vector<Statement> uses_of(const std::string& variable) const;
  // Whether its value becomes part of an option or a property that names GPU architectures. For a variable
  // with no use here, whether its name says so.
  bool reaches_arch_option(const std::string& variable) const;
  // Whether a condition tests it, or a variable that takes its value.
  bool is_tested(const std::string& variable) const;

 private:
  std::optional<Assignment> assignment_in(const Statement& statement) const;

  Language language_;
  std::vector<Statement> statements_;
};

}  // namespace gpubuild
