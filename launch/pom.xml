<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.lotuspick</groupId>
    <artifactId>lotuspick</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>launch</artifactId>
  <description>Starts Felix over the folder of a product</description>

  <dependencies>
    <dependency>
      <groupId>org.apache.felix</groupId>
      <artifactId>org.apache.felix.framework</artifactId>
    </dependency>
  </dependencies>
</project>
