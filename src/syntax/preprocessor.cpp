#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <optional>
#include <set>
#include <span>

#include "base/text.h"
#include "model/compatibility.h"
#include "syntax/branches.h"

namespace gpubuild {
namespace {

using namespace std::string_view_literals;

// Pass 0 is the host's.
constexpr std::array pass_archs = {0, 20, 30, 35, 50, 53, 60, 61, 70, 75, 80, 86, 89, 90, 100, 120};

using Value = std::optional<std::int64_t>;  // nothing when it cannot be known

struct Macro {
  std::optional<bool> defined;
  Value value;
};

constexpr Macro undefined{false, 0};

Macro version_macro(const Version& version, std::int64_t value) {
  return version.empty() ? Macro{} : Macro{true, value};
}

Macro predefined(std::string_view name, const PatchTarget& target) {
  static constexpr std::array windows = {"_WIN32"sv, "_WIN64"sv, "WIN32"sv, "WIN64"sv, "_MSC_VER"sv};
  static constexpr std::array posix = {"__linux__"sv, "__linux"sv, "__unix__"sv, "__unix"sv, "__GNUC__"sv};
  static constexpr std::array elsewhere = {"__APPLE__"sv,   "__MACH__"sv,   "__ANDROID__"sv,
                                           "__FreeBSD__"sv, "__CYGWIN__"sv, "__MINGW32__"sv};
  if (std::ranges::contains(windows, name) || std::ranges::contains(posix, name)) {
    if (std::ranges::contains(windows, name) != (target.os == Os::Windows)) {
      return undefined;
    }
    // CMake defines WIN32; the compiler does not.
    return name.starts_with("WIN") ? Macro{}
                                   : Macro{true, name == "_MSC_VER" || name == "__GNUC__" ? Value() : 1};
  }
  if (std::ranges::contains(elsewhere, name) || is_switch_for_amd(name)) {
    return undefined;
  }
  const Version& cuda = target.cuda;
  if (name == "CUDA_VERSION" || name == "CUDART_VERSION") {
    return version_macro(cuda, std::int64_t{cuda.part(0)} * 1000 + std::int64_t{cuda.part(1)} * 10);
  }
  if (name == "__CUDACC_VER_MAJOR__" || name == "__CUDACC_VER_MINOR__") {
    return version_macro(cuda, cuda.part(name.ends_with("MAJOR__") ? 0 : 1));
  }
  if (name == "TORCH_VERSION_MAJOR" || name == "TORCH_VERSION_MINOR") {
    return target.torch >= Version{1, 8} ? Macro{true, target.torch.part(name.ends_with("MAJOR") ? 0 : 1)}
                                         : Macro{};
  }
  if (cuda >= Version{12} && (name == "CUB_VERSION" || name == "THRUST_VERSION")) {
    // CUDA 12.N came with CCCL 2.(N - 1), and 13.N comes with 3.N.
    const int minor = cuda.part(0) == 12 ? std::max(cuda.part(1) - 1, 0) : cuda.part(1);
    return {{}, (cuda.part(0) - std::int64_t{10}) * 100000 + std::int64_t{minor} * 100};
  }
  if (name == "TORCH_CHECK" && target.torch >= Version{1, 2}) {
    return {true, {}};
  }
  return name == "PY_MAJOR_VERSION" ? Macro{true, 3} : Macro{};
}

int precedence(std::string_view name) {
  static constexpr std::array<std::array<std::string_view, 4>, 6> levels = {
      {{"||", "or"}, {"&&", "and"}, {"==", "!="}, {"<", ">", "<=", ">="}, {"+", "-"}, {"*", "/", "%"}}};
  for (std::size_t level = 0; level < levels.size() && !name.empty(); ++level) {
    if (std::ranges::contains(levels.at(level), name)) {
      return static_cast<int>(level) + 1;
    }
  }
  return 0;
}

Value combine(std::string_view name, Value left, Value right) {
  if (precedence(name) <= 2) {
    const bool deciding = precedence(name) == 1;
    if ((left && (*left != 0) == deciding) || (right && (*right != 0) == deciding)) {
      return deciding;
    }
    return left && right ? Value(!deciding) : Value();
  }
  constexpr std::int64_t safe = std::numeric_limits<std::int32_t>::max();
  if (!left || !right || std::abs(*left) > safe || std::abs(*right) > safe) {
    return {};
  }
  const std::int64_t a = *left;
  const std::int64_t b = *right;
  switch (name[0]) {
    case '=': return a == b;
    case '!': return a != b;
    case '<': return name == "<" ? a < b : a <= b;
    case '>': return name == ">" ? a > b : a >= b;
    case '+': return a + b;
    case '-': return a - b;
    case '*': return a * b;
    case '/': return b == 0 ? Value() : a / b;
    default: return b == 0 ? Value() : a % b;
  }
}

// The condition of one directive, in one pass.
class Condition {
 public:
  Condition(std::span<const std::string_view> words, const PatchTarget& target,
            const std::set<std::string_view>& redefined, int arch)
      : words_(words), target_(target), redefined_(redefined), arch_(arch) {}

  Value value(std::string_view directive) {
    if (directive.ends_with("def")) {
      const std::optional<bool> defined = macro(take()).defined;
      return defined ? Value(*defined != directive.ends_with("ndef")) : Value();
    }
    const Value result = binary(1);
    return at_ == words_.size() ? result : Value();
  }

 private:
  std::string_view peek() const { return at_ < words_.size() ? words_[at_] : ""; }
  std::string_view take() { return ++at_ <= words_.size() ? words_[at_ - 1] : ""; }

  Macro macro(std::string_view name) const {
    if (name == "__CUDA_ARCH__") {
      return arch_ == 0 ? undefined : Macro{true, arch_ * 10};
    }
    return redefined_.contains(name) ? Macro{} : predefined(name, target_);
  }

  Value binary(int lowest) {
    Value left = unary();
    while (precedence(peek()) >= lowest) {
      const std::string_view name = take();
      left = combine(name, left, binary(precedence(name) + 1));
    }
    return left;
  }

  Value unary() {
    const std::string_view word = take();
    if (word == "!" || word == "not") {
      return combine("==", unary(), 0);
    }
    if (word == "(") {
      const Value inner = binary(1);
      if (take() != ")") {
        at_ = words_.size() + 1;
      }
      return inner;
    }
    if (word == "defined") {
      const bool bracketed = peek() == "(";
      at_ += bracketed ? 1 : 0;
      const std::optional<bool> defined = macro(take()).defined;
      at_ += bracketed ? 1 : 0;
      return defined ? Value(*defined) : Value();
    }
    if (peek() == "(") {
      while (!peek().empty() && take() != ")") {
      }
      return {};
    }
    if (!word.empty() && is_digit(word[0])) {
      const bool decimal = word == "0" || word[0] != '0';
      return decimal ? Value(parse_int(word.substr(0, word.find_first_of("uUlL")))) : Value();
    }
    return macro(word).value;
  }

  std::span<const std::string_view> words_;
  const PatchTarget& target_;
  const std::set<std::string_view>& redefined_;
  int arch_;
  std::size_t at_ = 0;
};

bool names_a_toolchains_version(std::string_view name) {
  return (name.contains("CUDA") || name.contains("TORCH") || name.contains("NVCC")) &&
         (name.contains("_VER_") || name.ends_with("_VER") || name.contains("VERSION"));
}

class Preprocessor {
 public:
  Preprocessor(const PatchTarget& target, std::vector<Branch>& branches)
      : target_(target), branches_(branches) {
    branches_ = {
        {.passes = static_cast<Passes>(host_pass | passes_from(compatibility().oldest_arch(target.cuda)))}};
  }

  int branch() const { return current_; }
  bool is_live() const { return current_ >= 0; }
  bool too_deep() const { return ifs_.size() > Source::nesting_limit; }

  // `words` follow the '#'. Returns the branch that the directive itself is in, or -1 if that is dead.
  int read(std::span<const std::string_view> words, int opener) {
    const std::string_view name = words.empty() ? "" : words[0];
    if (name.starts_with("if")) {
      ifs_.push_back({current_, is_live() ? branches_[current_].passes : Passes{0}});
    } else if (ifs_.empty() || (!name.starts_with("el") && name != "endif")) {
      if (is_live() && words.size() > 1 && (name == "define" || name == "undef")) {
        redefined_.insert(words[1]);
      }
      return current_;
    }
    const int outer = ifs_.back().outer;
    if (name == "endif") {
      ifs_.pop_back();
      current_ = outer;
    } else {
      open_arm(name, words.subspan(1), opener);
    }
    return outer;
  }

 private:
  struct If {
    int outer;
    Passes untaken;  // the passes that no earlier arm is sure to have taken
    bool undecided = false;
    bool by_version = false;
  };

  void open_arm(std::string_view name, std::span<const std::string_view> words, int opener) {
    If& chain = ifs_.back();
    const bool by_arch = std::ranges::contains(words, "__CUDA_ARCH__"sv);
    Passes passes = 0;
    Value value = 1;
    for (std::size_t pass = 0; pass < pass_archs.size() && chain.untaken != 0; ++pass) {
      if (name != "else" && (pass == 0 || by_arch)) {
        value = words.size() > Source::nesting_limit
                    ? Value()
                    : Condition(words, target_, redefined_, pass_archs.at(pass)).value(name);
      }
      const auto bit = static_cast<Passes>(chain.untaken & (1U << pass));
      passes |= value == 0 ? Passes{0} : bit;
      chain.untaken ^= value.value_or(0) != 0 ? bit : Passes{0};
      chain.undecided = chain.undecided || (!value && bit != 0);
    }
    chain.by_version = chain.by_version || (!value && std::ranges::any_of(words, names_a_toolchains_version));
    current_ = passes == 0 ? -1 : static_cast<int>(branches_.size());
    if (is_live()) {
      const Branch outer = branches_[chain.outer];
      const bool every_gpu = (passes | host_pass) == (outer.passes | host_pass);
      branches_.push_back({chain.outer, opener, passes, outer.certain && !chain.undecided && every_gpu,
                           outer.by_version || chain.by_version});
    }
  }

  const PatchTarget& target_;
  std::vector<Branch>& branches_;
  std::vector<If> ifs_;
  std::set<std::string_view> redefined_;
  int current_ = 0;  // -1 in dead code
};

}  // namespace

bool is_switch_for_amd(std::string_view name) {
  const std::string upper = to_upper(name);
  const std::vector<std::string_view> parts = split(upper, "_.");
  const auto has_part = [&](std::initializer_list<std::string_view> wanted) {
    return std::ranges::find_first_of(parts, wanted) != parts.end();
  };
  return has_part({"HIP", "HIPCC", "ROCM"}) && !has_part({"NO", "NOT", "NON", "DISABLE", "DISABLED",
                                                          "WITHOUT", "SKIP", "OR", "CUDA", "NVCC", "NVIDIA"});
}

Passes passes_from(int sm) {
  Passes passes = 0;
  for (std::size_t pass = 1; pass < pass_archs.size(); ++pass) {
    passes |= static_cast<Passes>(pass_archs.at(pass) >= sm ? 1U << pass : 0U);
  }
  return passes;
}

bool keep_compiled_branches(std::string_view text, const PatchTarget& target, std::vector<Token>& tokens,
                            std::vector<Branch>& branches) {
  Preprocessor preprocessor(target, branches);
  std::vector<std::string_view> words;
  std::size_t kept = 0;
  const auto keep = [&](std::size_t index, int branch) {
    if (branch >= 0) {
      tokens[kept] = tokens[index];
      tokens[kept++].branch = branch;
    }
  };
  for (std::size_t i = 0; i < tokens.size() && !preprocessor.too_deep(); ++i) {
    if (tokens[i].place == TokenPlace::Code) {
      keep(i, preprocessor.branch());
      continue;
    }
    words.clear();
    std::size_t end = i + 1;
    for (; tokens[end].kind != TokenKind::End; ++end) {
      words.push_back(text.substr(tokens[end].begin, tokens[end].size));
    }
    const int branch = preprocessor.read(words, static_cast<int>(kept));
    for (; i < end; ++i) {
      keep(i, branch);
    }
    keep(end, std::max(branch, branch < 0 ? -1 : preprocessor.branch()));
  }
  tokens.resize(kept);
  return !preprocessor.too_deep();
}

}  // namespace gpubuild
