#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "syntax/source.h"

namespace gpubuild {

// A C++ variable or parameter.
struct Declaration {
  int name = 0;
  Span type;  // shared by `int a, b`; with its qualifiers, and without the '*' and '&' of each name
  int pointers = 0;
  Span value;  // after '=', if there is one
  Span scope;
  bool is_parameter = false;
};

// The integer types that must be told apart because `long` is int64_t on Linux and 32 bits on Windows.
enum class IntegerType { Unknown, Int, Long, Int64 };

// The variables of one file, as far as tokens show them.
class Declarations {
 public:
  explicit Declarations(const Source& source);

  const std::vector<Declaration>& all() const { return all_; }
  // What the name at this token means; null if the file does not show it.
  const Declaration* find(int use) const;
  bool type_has(const Declaration& declaration, std::initializer_list<std::string_view> words) const;
  IntegerType integer_type(Span expression, int depth = 0) const;

 private:
  void read_from(int first);
  IntegerType operand_type(Span operand, int depth) const;

  const Source& source_;
  std::vector<Declaration> all_;
  std::map<std::string_view, std::vector<std::size_t>> by_name_;
};

}  // namespace gpubuild
