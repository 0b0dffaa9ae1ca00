breakeven_test(history SOURCES history_test.cpp track_record_test.cpp USES breakeven_cache)
