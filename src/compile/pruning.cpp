#include "compile/pruning.h"

#include <fmt/core.h>

#include <algorithm>

#include "compile/outline.h"
#include "compile/pruning_facts.h"

namespace gpubuild {
namespace {

// Which entries of the outlines are needed, in time linear in their size.
class Reach {
 public:
  Reach(const std::vector<Outline>& outlines, Names& names) : outlines_(outlines), names_(names) {
    std::vector<NameId> given;
    for (const std::string& name : pruning_facts().implied_names) {
      given.push_back(names.id_of(name));
    }
    for (const Outline& outline : outlines) {
      append(given, outline.names_in_pragmas);
      tests_expressions_ |= outline.tests_expressions;
    }
    is_mentioned_.resize(names.size() * role_count);
    waiting_.resize(is_mentioned_.size());
    for (const NameId name : given) {
      for (const Role role : {Role::Free, Role::Member, Role::Namespace}) {
        is_mentioned_[mention_of(name, role)] = true;
      }
    }
    for (std::size_t text = 0; text < outlines.size(); ++text) {
      is_needed_.emplace_back(outlines[text].entries.size());
      consider_all({text, 0}, static_cast<int>(outlines[text].entries.size()));
    }
    while (!new_mentions_.empty()) {
      const std::vector<Place> places = std::move(waiting_[new_mentions_.back()]);
      new_mentions_.pop_back();
      for (const Place place : places) {
        consider_subjects(place);
      }
    }
  }

  const std::vector<bool>& needed_in(std::size_t text) const { return is_needed_[text]; }
  bool is_named(const OutlineEntry& entry) const {
    return std::ranges::all_of(entry.condition.names, [&](Mention name) { return is_mentioned_[name]; });
  }

 private:
  struct Place {
    std::size_t text;
    int entry;
  };

  const OutlineEntry& entry_at(Place place) const { return outlines_[place.text].entries[place.entry]; }

  // The entries of one scope.
  void consider_all(Place place, int end) {
    for (; place.entry < end; place.entry = entry_at(place).members_end) {
      if (!waits_for_any(entry_at(place).condition.names, place)) {
        consider_subjects(place);
      }
    }
  }

  void consider_subjects(Place place) {
    if (is_needed_[place.text][place.entry]) {
      return;
    }
    const OutlineEntry& entry = entry_at(place);
    for (const Subject& subject : entry.condition.subjects) {
      if (waits_for_any(ways_to(subject), place)) {
        return;
      }
    }
    is_needed_[place.text][place.entry] = true;
    for (const Mention name : entry.mentions) {
      if (!is_mentioned_[name]) {
        is_mentioned_[name] = true;
        new_mentions_.push_back(name);
      }
    }
    consider_all({place.text, place.entry + 1}, entry.members_end);
  }

  bool waits_for_any(const std::vector<Mention>& mentions, Place place) {
    if (mentions.empty() || std::ranges::any_of(mentions, [&](Mention one) { return is_mentioned_[one]; })) {
      return false;
    }
    for (const Mention mention : mentions) {
      waiting_[mention].push_back(place);
    }
    return true;
  }

  // The mentions, one of which all code that has to do with the subject needs; none if that is not certain.
  std::vector<Mention> ways_to(const Subject& subject) const {
    const NameKinds& kinds = names_.kinds(subject.name);
    std::vector<Mention> ways;
    if (subject.place == Subject::Place::Namespace) {
      if (kinds.is_namespace && !kinds.is_inline_namespace) {
        ways.push_back(mention_of(subject.name, Role::Namespace));
      }
      return ways;
    }
    if (kinds.is_namespace ||
        (subject.place == Subject::Place::ConvertedParameter && kinds.is_convertible && tests_expressions_)) {
      return {};
    }
    for (const Role role : {Role::Free, Role::Member}) {
      const Kinds& kind = role == Role::Free ? kinds.free : kinds.member;
      if (!(role == Role::Free ? subject.roles.free : subject.roles.member)) {
        continue;
      }
      if ((kind.alias && subject.place != Subject::Place::Qualifier) ||
          (kind.value && subject.place == Subject::Place::Argument)) {
        return {};
      }
      if (kind.type) {
        ways.push_back(mention_of(subject.name, role));
      }
    }
    return ways;
  }

  const std::vector<Outline>& outlines_;
  Names& names_;
  std::vector<bool> is_mentioned_;
  std::vector<Mention> new_mentions_;
  bool tests_expressions_ = false;
  std::vector<std::vector<Place>> waiting_;  // by mention
  std::vector<std::vector<bool>> is_needed_;
};

void keep_bodies(Outline& outline) {
  for (OutlineEntry& entry : outline.entries) {
    append(entry.mentions, entry.body_mentions);
    entry.seldom_used_body = {};
  }
}

std::string without_unneeded(std::string_view text, const Outline& outline, const Reach& reach,
                             const std::vector<bool>& is_needed) {
  const std::string hollow_body =
      fmt::format(R"( __asm__ __volatile__(".error \"{}\""); __builtin_trap(); )", hollow_function_called);
  std::string result;
  std::size_t done = 0;
  const auto copy_to = [&](std::size_t end) {
    result.append(text.substr(done, end - done));
    done = end;
  };
  const auto skip_to = [&](std::size_t end) {
    const auto lines = std::ranges::count(text.substr(done, end - done), '\n');
    result.append(static_cast<std::size_t>(lines), '\n');
    done = end;
  };
  auto directive = outline.standing_directives.begin();
  for (std::size_t index = 0; index < outline.entries.size();) {
    const OutlineEntry& entry = outline.entries[index];
    const bool stays = is_needed[index++];
    const Stretch gone = stays ? entry.seldom_used_body : entry.text;
    if (gone.end == 0) {
      continue;
    }
    copy_to(gone.begin);
    for (; directive != outline.standing_directives.end() && directive->begin < gone.end; ++directive) {
      if (directive->begin >= done) {
        skip_to(directive->begin);
        copy_to(directive->end);
      }
    }
    skip_to(gone.end);
    if (stays) {
      result += hollow_body;
    } else if (reach.is_named(entry)) {
      result += entry.stand_in;
    }
    index = entry.members_end;
  }
  copy_to(text.size());
  return result;
}

}  // namespace

Strings pruned(const Strings& texts, Bodies bodies) {
  Names names;
  std::vector<Outline> outlines;
  for (const std::string& text : texts) {
    outlines.push_back(outline_of(text, names));
  }
  if (bodies == Bodies::Kept || std::ranges::any_of(outlines, &Outline::calls_seldom_used)) {
    std::ranges::for_each(outlines, keep_bodies);
  }
  const Reach reach(outlines, names);
  Strings results;
  for (std::size_t index = 0; index < texts.size(); ++index) {
    results.push_back(without_unneeded(texts[index], outlines[index], reach, reach.needed_in(index)));
  }
  return results;
}

}  // namespace gpubuild
