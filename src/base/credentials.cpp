#include "base/credentials.h"

#include <algorithm>
#include <array>
#include <vector>

#include "base/text.h"

namespace gpubuild {
namespace {

constexpr std::string_view address_ends = " \t\r\n\"<>\\\x1b";
constexpr std::size_t no_place = std::string_view::npos;

using Secrets = std::vector<std::string_view>;

bool is_host_char(char c) {
  return is_letter(c) || is_digit(c) || c == '.' || c == '-';
}

// Whether what follows a host's colon is a port, or stands for one.
bool is_port(std::string_view text) {
  const std::string_view word(text.begin(), std::ranges::find_if_not(text, is_word_char));
  return std::ranges::all_of(word, is_digit) || to_lower(word) == "port";
}

// `rest` follows "://". The user's name goes too, since it is often the token.
void find_in_authority(std::string_view scheme, std::string_view rest, Secrets& secrets) {
  const std::string_view authority = before(rest, "/");
  const bool has_password = !authority.starts_with('[') && !is_port(after(authority, ":"));
  if (const std::size_t at = authority.rfind('@'); at != no_place) {
    if (!scheme.ends_with("ssh") || authority.substr(0, at).contains(':')) {
      secrets.push_back(authority.substr(0, at));
    }
  } else if (has_password && (rest.contains('@') || authority == rest)) {
    secrets.push_back(before(rest, "@"));  // it holds a slash, or the quoted line was cut within it
  }
}

// user:secret@host, as for a proxy. A symbol's version and an image's digest look much the same.
void find_without_scheme(std::string_view word, Secrets& secrets) {
  const std::size_t at = word.rfind('@');
  const std::size_t colon = word.rfind(':', at);
  if (at == no_place || colon == no_place || colon == 0 || !is_word_char(word[colon - 1])) {
    return;
  }
  const std::string_view secret = word.substr(colon + 1, at - colon - 1);
  const std::string_view rest = word.substr(at + 1);
  const std::string_view host(rest.begin(), std::ranges::find_if_not(rest, is_host_char));
  const std::string_view tail = rest.substr(host.size());
  const bool has_port = tail.size() > 1 && tail[0] == ':' && is_digit(tail[1]) && host != "sha256";
  if ((host.contains('.') || has_port) && !secret.contains('/') &&
      !word.substr(0, colon).ends_with("mailto")) {
    secrets.push_back(secret);
  }
}

void find_in_query(std::string_view query, Secrets& secrets) {
  static constexpr std::array endings = {"token", "password", "secret", "signature", "sig", "key"};
  for (const std::string_view field : split(query, "&')")) {
    const std::string name = to_lower(before(field, "="));
    if (std::ranges::any_of(endings, [&](const char* ending) { return name.ends_with(ending); })) {
      secrets.push_back(after(field, "="));
    }
  }
}

// One word may hold a list of addresses.
void find_secrets(std::string_view word, Secrets& secrets) {
  std::string_view lead = before(word, "://");
  find_without_scheme(lead, secrets);
  for (word = after(word, "://"); !word.empty(); word = after(word, "://")) {
    const std::string_view rest = before(word, "://");
    const bool is_last = rest.size() == word.size();
    find_in_authority(lead, is_last ? rest : rest.substr(0, rest.find_last_of(",;|")), secrets);
    find_in_query(after(rest, "?"), secrets);
    lead = rest;
  }
}

}  // namespace

std::string without_credentials(std::string_view text) {
  if (!text.contains('@') && !text.contains("://")) {
    return std::string(text);
  }
  Secrets secrets;
  for (const std::string_view word : split(text, address_ends)) {
    find_secrets(word, secrets);
  }
  std::string shown;
  std::size_t copied = 0;
  for (const std::string_view secret : secrets) {
    const std::size_t at = secret.empty() ? no_place : static_cast<std::size_t>(secret.data() - text.data());
    if (at != no_place && at >= copied) {
      shown.append(text.substr(copied, at - copied)).append("***");
      copied = at + secret.size();
    }
  }
  return shown.append(text.substr(copied));
}

}  // namespace gpubuild
