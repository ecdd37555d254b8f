package org.example.contest;

public class Packaged {
    public static void main(String[] arguments) {
        System.out.println("hello");
    }
}
