breakeven_layer(remote
  SOURCES address.cpp bell.cpp client.cpp commands.cpp connection.cpp footprint.cpp messages.cpp
          reach.cpp remote_device.cpp shared_memory.cpp visits.cpp
  USES breakeven_transfer breakeven_settings)
