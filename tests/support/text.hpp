#pragma once

#include <gtest/gtest.h>

#include <initializer_list>
#include <string>
#include <string_view>

namespace breakeven::testing {

inline ::testing::AssertionResult mentions(std::string_view text,
                                           std::initializer_list<std::string_view> phrases) {
  for (const std::string_view phrase : phrases) {
    if (text.find(phrase) == std::string_view::npos) {
      return ::testing::AssertionFailure() << "'" << phrase << "' is not in: " << text;
    }
  }
  return ::testing::AssertionSuccess();
}

/// Whether `action` throws an `Exception` whose message has all the phrases.
template <class Exception, class Action>
::testing::AssertionResult throws(const Action& action,
                                  std::initializer_list<std::string_view> phrases) {
  try {
    action();
  } catch (const Exception& error) {
    return mentions(error.what(), phrases);
  }
  return ::testing::AssertionFailure() << "nothing was thrown";
}

template <class Expected, class Action>
std::string message_of(const Action& action) {
  try {
    action();
  } catch (const Expected& error) {
    return error.what();
  }
  return "nothing was thrown";
}

}  // namespace breakeven::testing
