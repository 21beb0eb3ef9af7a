#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <set>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/lists.h"
#include "base/text.h"
#include "syntax/lexer.h"

namespace gpubuild::prune {

using NameId = std::uint32_t;

// `x.size()` can only mean a member, and `std::size(x)` cannot.
enum class Role : std::uint8_t { Free, Member, Namespace };

// A spelling in one role.
using Mention = std::uint32_t;
inline constexpr std::uint32_t role_count = 3;
constexpr Mention mention_of(NameId name, Role role) {
  return name * role_count + static_cast<std::uint32_t>(role);
}

// What the declarations of one spelling in one role are, in whichever scopes they stand.
struct Kinds {
  bool type = false;   // a class or an enumeration
  bool alias = false;  // of a type with another name
  bool value = false;  // a variable or an enumerator
};

struct NameKinds {
  Kinds free;
  Kinds member;
  bool is_convertible = false;  // a class that another type may convert to
  bool is_namespace = false;
  bool is_inline_namespace = false;
  bool may_name_type = false;  // somewhere it stands where a type or a template's parameter could be declared

  bool is_type() const { return free.type || free.alias || member.type || member.alias; }
};

// Numbers each spelling. The texts must outlive it.
class Names {
 public:
  NameId id_of(std::string_view spelling) {
    const auto [entry, is_new] = ids_.try_emplace(spelling, static_cast<NameId>(kinds_.size()));
    if (is_new) {
      kinds_.emplace_back();
    }
    return entry->second;
  }
  NameKinds& kinds(NameId name) { return kinds_[name]; }
  const NameKinds& kinds(NameId name) const { return kinds_[name]; }
  std::size_t size() const { return kinds_.size(); }

 private:
  std::unordered_map<std::string_view, NameId> ids_;
  std::vector<NameKinds> kinds_;
};

// profiles/pruning.json.
struct PruningFacts {
  Strings libraries;            // parts of the paths of installed headers whose unused code does nothing
  Strings compilers_headers;    // likewise, wherever the compiler is
  Strings seldom_used;          // likewise, of those that nearly every file includes and few call
  Strings seldom_used_entries;  // the names through which a project does call them
  Strings implied_names;        // what the compiler looks up although no source spells it
  Strings emitting_attributes;  // these put a declaration into the object file, used or not
  Strings standing_pragmas;     // in force until further notice, wherever they stand
  Strings attached_pragmas;     // meant for the next declaration or statement alone

  Strings preprocessed_pragmas;  // mean the same after preprocessing, for gcc and clang
  Strings column_readers;        // names that tell where on its line a call stands
  Strings plain_flags;           // starts of those that read or write other files, or keep unused code
};

const PruningFacts& pruning_facts();

// Bytes of a text.
struct Stretch {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

// The files that the line markers enter. Throws Error for a name that they escape.
std::set<std::string> files_included_by(std::string_view text);

// Whether a header, as a line marker names it, belongs to a known library.
using IsLibrary = std::function<bool(std::string_view file)>;

// As in `# 12 "a.h" 1`, where 1 enters a file and 2 returns to one.
struct LineMarker {
  explicit LineMarker(std::string_view line);

  std::string_view file;
  int step = 0;
};

// What a preprocessor printed, as tokens with their brackets paired. Line markers and pragmas are set aside.
class Preprocessed {
 public:
  // Throws Error if the brackets do not pair up, or nest too deeply.
  Preprocessed(std::string_view text, const IsLibrary& is_library, Names& names);

  int size() const { return static_cast<int>(tokens_.size()); }
  // Empty outside the text.
  std::string_view operator[](int at) const {
    return at >= 0 && at < size() ? text_.substr(tokens_[at].begin, tokens_[at].size) : std::string_view();
  }
  bool is_any(int at, std::initializer_list<std::string_view> choices) const {
    const std::string_view token = (*this)[at];
    for (const std::string_view choice : choices) {
      if (token.size() == choice.size() && token[0] == choice[0] && (token.size() == 1 || token == choice)) {
        return true;
      }
    }
    return false;
  }
  bool touches_previous(int at) const { return at > 0 && tokens_[at - 1].end() == tokens_[at].begin; }
  bool is_word(int at) const { return at >= 0 && at < size() && tokens_[at].kind == TokenKind::Word; }
  NameId name(int at) const { return names_[at]; }
  int partner(int at) const { return tokens_[at].partner; }
  // The next token, past all that a bracket encloses.
  int next(int at) const { return at < size() && partner(at) > at ? partner(at) + 1 : at + 1; }
  // Past the '>' that closes a '<'; -1 if none does before `end`.
  int after_angles(int open, int end) const;
  int after_attributes(int at) const;

  // The tokens, with the space and the directives before them.
  Stretch stretch(int begin, int end) const {
    return {begin == 0 ? 0 : tokens_[begin - 1].end(), tokens_[end - 1].end()};
  }
  // Whether all come from a known library's headers, with no unknown pragma before them.
  bool is_library(int begin, int end) const { return others_before_[end] == others_before_[begin]; }
  bool is_seldom_used(int at) const { return is_seldom_used_[at]; }
  // The directives that must stay even when the code around them goes.
  const std::vector<Stretch>& standing_directives() const { return standing_; }
  const std::vector<NameId>& names_in_pragmas() const { return names_in_pragmas_; }

 private:
  void pair_brackets();
  void note_namespaces(Names& names) const;

  std::string_view text_;
  std::vector<Token> tokens_;
  std::vector<NameId> names_;
  std::vector<std::uint32_t> others_before_{0};  // for each token, how many before it are no library's
  std::vector<bool> is_seldom_used_;
  std::vector<Stretch> standing_;
  std::vector<NameId> names_in_pragmas_;
};

}  // namespace gpubuild::prune
