// Prints the settings in a YAML file: twin FILE.
#include <yaml-cpp/yaml.h>

#include <iostream>

int main(int, char** arguments) {
  const YAML::Node root = YAML::LoadFile(arguments[1]);
  std::cout << root["name"].as<std::string>() << " at scale " << root["scale"].as<double>() << '\n';
  for (const auto& entry : root["ports"]) {
    std::cout << entry.first.as<std::string>() << ": ";
    try {
      std::cout << entry.second.as<int>() << '\n';
    } catch (const YAML::Exception& error) {
      std::cout << error.what() << '\n';
    }
  }
}
