#include "launcher/prune/reach.h"

#include <algorithm>

#include "launcher/prune/preprocessed.h"

namespace gpubuild::prune {

Reach::Reach(const std::vector<Outline>& outlines, Names& names) : outlines_(outlines), names_(names) {
  std::vector<NameId> given;
  for (const std::string& name : pruning_facts().implied_names) {
    given.push_back(names.id_of(name));
  }
  is_mentioned_.resize(names.size() * role_count);
  is_instantiated_.resize(is_mentioned_.size());
  waiting_.resize(is_mentioned_.size());
  for (const Outline& outline : outlines) {
    append(given, outline.code.names_in_pragmas());
    converts_to_any_ |= outline.converts_to_any;
    is_needed_.emplace_back(outline.entries.size());
    for (const Mention name : outline.in_use) {
      mention(name);
    }
    for (const NameId name : outline.instantiated_classes) {
      is_instantiated_[mention_of(name, Role::Free)] = is_instantiated_[mention_of(name, Role::Member)] =
          true;
    }
  }
  for (const NameId name : given) {
    for (const Role role : {Role::Free, Role::Member, Role::Namespace}) {
      mention(mention_of(name, role));
    }
  }
  for (std::size_t text = 0; text < outlines.size(); ++text) {
    consider_scope({text, 0}, static_cast<int>(outlines[text].entries.size()));
  }
  while (!new_mentions_.empty()) {
    const std::vector<Place> places = std::move(waiting_[new_mentions_.back()]);
    new_mentions_.pop_back();
    for (const Place place : places) {
      consider_subjects(place);
    }
  }
}

bool Reach::is_named(const OutlineEntry& entry) const {
  return std::ranges::all_of(entry.condition->names, [&](Mention name) { return is_mentioned_[name]; });
}

void Reach::mention(Mention name) {
  if (!is_mentioned_[name]) {
    is_mentioned_[name] = true;
    new_mentions_.push_back(name);
  }
}

void Reach::consider_scope(Place first, int end) {
  for (Place place = first; place.entry < end; place.entry = entry_at(place).members_end) {
    const std::optional<Condition>& condition = entry_at(place).condition;
    if (!condition || !waits_for_any(condition->names, place)) {
      consider_subjects(place);
    }
  }
}

void Reach::consider_subjects(Place place) {
  const OutlineEntry& entry = entry_at(place);
  const auto waits = [&](const Subject& subject) {
    return waits_for_any(ways_to(subject, names_, converts_to_any_), place);
  };
  if (is_needed(place) || (entry.condition && std::ranges::any_of(entry.condition->subjects, waits))) {
    return;
  }
  is_needed_[place.text][place.entry] = true;
  for (const Mention name : mentions_in(entry, outlines_[place.text].code, names_)) {
    mention(name);
  }
  const auto is_instantiated = [&](Mention name) { return is_instantiated_[name]; };
  if (entry.condition && std::ranges::any_of(entry.condition->names, is_instantiated)) {
    for (int member = place.entry + 1; member < entry.members_end; ++member) {
      const Condition condition = entry_at({place.text, member}).condition.value_or(Condition());
      for (const Mention name : condition.names) {
        mention(name);
      }
    }
  }
  consider_scope({place.text, place.entry + 1}, entry.members_end);
}

bool Reach::waits_for_any(const std::vector<Mention>& mentions, Place place) {
  if (mentions.empty() || std::ranges::any_of(mentions, [&](Mention name) { return is_mentioned_[name]; })) {
    return false;
  }
  for (const Mention name : mentions) {
    waiting_[name].push_back(place);
  }
  return true;
}

}  // namespace gpubuild::prune
