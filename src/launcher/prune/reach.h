#pragma once

#include <vector>

#include "launcher/prune/outline.h"

namespace gpubuild::prune {

// Which declarations of one file's outlines are needed. A mention in one text counts for all, so that the
// host and every architecture agree on which kernels exist.
class Reach {
 public:
  struct Place {
    std::size_t text;
    int entry;
  };

  Reach(const std::vector<Outline>& outlines, Names& names);

  bool is_needed(Place place) const { return is_needed_[place.text][place.entry]; }
  // Whether its names are in use, although it is not.
  bool is_named(const OutlineEntry& entry) const;

 private:
  const OutlineEntry& entry_at(Place place) const { return outlines_[place.text].entries[place.entry]; }
  void mention(Mention name);
  void consider_scope(Place first, int end);
  void consider_subjects(Place place);
  bool waits_for_any(const std::vector<Mention>& mentions, Place place);

  const std::vector<Outline>& outlines_;
  const Names& names_;
  bool converts_to_any_ = false;
  std::vector<bool> is_mentioned_;
  std::vector<bool> is_instantiated_;  // by mention
  std::vector<Mention> new_mentions_;
  std::vector<std::vector<Place>> waiting_;  // by mention
  std::vector<std::vector<bool>> is_needed_;
};

}  // namespace gpubuild::prune
