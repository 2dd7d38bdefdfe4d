"""What Java, Kotlin, C# and Swift share: declared types, overloads, lambdas and extensions."""
