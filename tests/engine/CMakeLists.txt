breakeven_test(router SOURCES router_test.cpp USES breakeven_api)
