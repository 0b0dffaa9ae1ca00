breakeven_test(history SOURCES history_test.cpp USES breakeven_cache)
