<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.lotuspick</groupId>
    <artifactId>bundles</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>onednn</artifactId>
  <description>Runs inference graphs on oneDNN</description>

  <dependencies>
    <dependency>
      <groupId>org.lotuspick</groupId>
      <artifactId>api</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.lotuspick</groupId>
      <artifactId>support</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.lotuspick</groupId>
      <artifactId>dnnl</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <systemPropertyVariables>
            <lotus.threads>1</lotus.threads>
          </systemPropertyVariables>
        </configuration>
        <executions>
          <execution>
            <!-- oneDNN reads this once, so it takes a process of its own. -->
            <id>avx2</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <environmentVariables>
                <ONEDNN_MAX_CPU_ISA>AVX2</ONEDNN_MAX_CPU_ISA>
              </environmentVariables>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
